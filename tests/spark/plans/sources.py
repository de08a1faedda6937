"""Where a plan's rows come from, and the tables that are written once for a session."""

from functools import cached_property

from .model import COLUMNS, SCHEMA, Row, projected

STORED_ROWS = 40
# Neither v nor w rises with id, so a row's place after a round robin depends on which are pruned.
_FROM_ID = "id", "id % 5", "id * 7 % 11", "id * id % 13"
_SELECT = ", ".join(f"{e} {name}" for e, name in zip(_FROM_ID, COLUMNS, strict=True))


def rows_of(start, stop):
    return projected([Row(i, 0, 0, 0) for i in range(start, stop)], *_FROM_ID)


def source(draft, kind=None):
    stored = {"partitioned": 4, "bucketed": 4, "delta": 0.25 * draft.has_delta}
    kind = kind or draft.pick({"range": 6, "local": 2, **stored})
    if kind in stored:
        return draft.frame(kind, f"tables.{kind}()", rows_of(0, STORED_ROWS))
    start = draft.randrange(10)
    stop = start + draft.choice([3, 12, 24, 30])
    partitions = f", {draft.choice([1, 2, 2, 3])}" if kind == "range" else ""
    return draft.frame(kind, f"tables.{kind}({start}, {stop}{partitions})", rows_of(start, stop))


class Tables:
    def __init__(self, spark, folder):
        self._spark, self._folder = spark, folder

    def range(self, start, stop, partitions):
        return self._spark.range(start, stop, 1, partitions).selectExpr(*_SELECT.split(", "))

    def local(self, start, stop):
        values = ", ".join("({}L, {}L, {}L, {}L)".format(*row) for row in rows_of(start, stop))
        return self._spark.sql(f"SELECT * FROM VALUES {values} AS t(id, k, v, w)")

    def partitioned(self):
        return self._spark.read.schema(SCHEMA).parquet(self._partitioned).select(*COLUMNS)

    def bucketed(self):
        return self._spark.table(self._bucketed)

    def delta(self):
        return self._spark.read.format("delta").load(self.delta_folder)

    def drop(self):
        self._spark.sql("DROP TABLE IF EXISTS plans_bucketed")

    @cached_property
    def _partitioned(self):
        path = str(self._folder / "partitioned")
        self.range(0, STORED_ROWS, 1).write.partitionBy("k").parquet(path)
        return path

    @cached_property
    def _bucketed(self):
        writer = self.range(0, STORED_ROWS, 1).write.bucketBy(8, "k")
        writer.saveAsTable("plans_bucketed", "parquet", path=str(self._folder / "bucketed"))
        return "plans_bucketed"

    @cached_property
    def delta_folder(self):
        path = str(self._folder / "delta")
        self.range(0, STORED_ROWS, 2).write.format("delta").save(path)
        return path
