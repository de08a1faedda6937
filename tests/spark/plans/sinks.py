"""Writes a plan's rows to a new table, and gives what the table then holds."""

import itertools
import shutil

import pyarrow.parquet as pq

from .model import SCHEMA


def rows_in(table):
    return [tuple(row.values()) for row in table.to_pylist()]


class Sinks:
    def __init__(self, spark, folder, tables):
        self._spark, self._tables = spark, tables
        self._paths = (folder / f"sink{number}" for number in itertools.count())

    def write_parquet(self, frame):
        path = next(self._paths)
        frame.write.parquet(str(path))
        return rows_in(pq.read_table(path))

    def into_parquet(self, statement):
        path = next(self._paths)
        path.mkdir()
        self._spark.sql(f"CREATE TABLE plans_sink ({SCHEMA}) USING parquet LOCATION '{path}'")
        try:
            self._spark.sql(statement.format("plans_sink"))
        finally:
            self._spark.sql("DROP TABLE plans_sink")
        return rows_in(pq.read_table(path))

    def append_to_delta(self, frame):
        path = self._copy_of_delta()
        frame.write.format("delta").mode("append").save(path)
        return self._spark.read.format("delta").load(path).collect()

    def into_delta(self, statement):
        path = self._copy_of_delta()
        self._spark.sql(statement.format(f"delta.`{path}`"))
        return self._spark.read.format("delta").load(path).collect()

    def _copy_of_delta(self):
        return str(shutil.copytree(self._tables.delta_folder, next(self._paths)))
