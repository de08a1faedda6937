"""Passed and failed rows on Spark. No row comes to the driver, except to join a single file."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark.errors import PySparkException
from pyspark.sql import functions
from pyspark.sql.types import StructField, StructType

from parshall import _core
from parshall._base.errors import Error
from parshall._base.pyspark import is_spark
from parshall._check.run import Run
from parshall._check.split import Paths, Split
from parshall._report.report import Report
from parshall._sources.data import load_data
from parshall._suite.portable import Tasks
from parshall.spark.compat import _private
from parshall.spark.compat._workers import Shipped
from parshall.spark.plan._order import is_sorted, sorted_again
from ._checks import file_scan, frame_scan, schema_of
from ._columns import as_checked, numbered
from ._outcomes import OUTCOME, OUTCOME_DDL, Batches, failure_of, gather, outcome_of, parcels_of

_MARKS = pa.struct({"placement": pa.int8(), "ids": pa.list_(pa.string())})
_MARKS_DDL = "struct<placement: tinyint, ids: array<string>>"
_CLEAN, _WARNED, _FAILED = range(3)  # The library's Placement.


def quarantine_on_spark(run: Run, paths: Paths) -> Report:
    def route(orders: bytes, scan: _core.RemoteScan) -> Any:
        write = partial(_write_shards, _Router(run, orders, scan))
        return 1, *gather(_numbers(run, scan).mapInArrow(Shipped(write), OUTCOME_DDL), scan, run)

    suite, files = run.build_suite(), load_data(run.data)
    return Report(
        *_core.quarantine_on_files(suite, files, paths, file_scan(run), _curried(route), run)
    )


def split_on_spark(run: Run) -> Split:
    if _private.is_connect(run.data if is_spark(run.data) else run.spark):
        _private.defer_checkpoint_releases()
    return _split_frame(run) if is_spark(run.data) else _split_files(run)


def _split_frame(run: Run) -> Split:
    suite, schema = run.build_suite(), schema_of(run.data)
    # A cache could be evicted and computed anew, with other rows. A checkpoint cannot.
    frame = run.data.localCheckpoint()
    parts = _core.split_on_frame(suite, schema, frame_scan(replace(run, data=frame)), run)
    marks = functions.expr(f"CAST(struct({_CLEAN}, array()) AS {_MARKS_DDL})")
    if parts.orders:
        router = _Router(run, parts.orders)
        # As a deterministic function it would be called once for the filter and again for the ids.
        mark = functions.arrow_udf(_marker(router), _MARKS_DDL).asNondeterministic()  # type: ignore[attr-defined]
        fields = run.data.schema.fields
        read = [as_checked(functions.col(f"c{i}"), fields[i]) for i in router.new().columns]
        marks = mark(*read or [functions.lit(0)])
    marked = numbered(frame).withColumn("marks", marks)
    return _split_of(parts, sorted_again(marked) if is_sorted(run.data) else marked, schema.names)


def _split_files(run: Run) -> Split:
    marked: Any = None
    names: list[str] = []

    def route(orders: bytes, scan: _core.RemoteScan) -> Any:
        nonlocal marked, names
        router = _Router(run, orders, scan)
        unchanged = router.new().unchanged
        names = unchanged.names
        fields = [(f"c{index}", _for_spark(field.type)) for index, field in enumerate(unchanged)]
        rows = pa.schema([*fields, ("marks", _MARKS)])
        held = _spark_schema(run.spark, rows)
        outcome = StructField("outcome", StructType.fromDDL(OUTCOME_DDL))
        read = Shipped(partial(_read_shards, router, rows))
        marked = _numbers(run, scan).mapInArrow(read, StructType([*held, outcome]))
        marked = marked.localCheckpoint()
        return 1, *gather(marked.where("outcome IS NOT NULL").select("outcome.*"), scan, run)

    parts = _core.split_on_files(
        run.build_suite(), load_data(run.data), file_scan(run), _curried(route), run
    )
    return _split_of(parts, marked, names)


def _split_of(parts: _core.RemoteParts, marked: Any, names: list[str]) -> Split:
    columns = [f"c{index}" for index in range(len(names))]
    placement = functions.col("marks.placement")
    kept = parts.passed_columns
    passed = marked.where(placement <= _WARNED).select(*columns[:kept]).toDF(*names[:kept])
    failed, warned = (
        marked.where(placement == wanted).select(*columns, "marks.ids").toDF(*parts.marked_names)
        for wanted in (_FAILED, _WARNED)
    )
    return Split(Report(*parts.report), parts.doubt, passed, failed, warned)


def _curried(route: Callable[[bytes, _core.RemoteScan], Any]) -> Callable[[bytes], Any]:
    return lambda orders: partial(route, orders)


def _numbers(run: Run, scan: _core.RemoteScan) -> Any:
    count = len(scan.shards)
    return run.spark.range(0, count, 1, max(count, 1))


def _spark_schema(spark: Any, schema: pa.Schema) -> Any:
    # Connect takes no table without rows.
    nulls = pa.table([pa.nulls(1, field.type) for field in schema], schema=schema)
    try:
        return spark.createDataFrame(nulls).schema
    except PySparkException as error:
        raise Error(f"Spark cannot hold these rows: {error}", "data") from None


def _for_spark(of: pa.DataType) -> pa.DataType:
    """The nearest type that Spark has."""
    is_a = pa.types
    if isinstance(of, pa.BaseExtensionType):
        return _for_spark(of.storage_type)
    if is_a.is_dictionary(of):
        return _for_spark(of.value_type)
    if is_a.is_struct(of):
        return pa.struct([(field.name, _for_spark(field.type)) for field in of])
    if is_a.is_map(of):
        return pa.map_(_for_spark(of.key_type), _for_spark(of.item_type))
    if is_a.is_list(of) or is_a.is_large_list(of) or is_a.is_fixed_size_list(of):
        return pa.list_(_for_spark(of.value_type))
    if is_a.is_timestamp(of):
        return pa.timestamp("us", "UTC")
    if is_a.is_duration(of):
        return pa.duration("us")
    if is_a.is_decimal(of) and of.precision <= 38:
        return pa.decimal128(of.precision, of.scale)
    if is_a.is_fixed_size_binary(of):
        return pa.binary()
    nearest = {
        pa.uint8(): pa.int16(),
        pa.uint16(): pa.int32(),
        pa.uint32(): pa.int64(),
        pa.uint64(): pa.decimal128(20, 0),
        pa.float16(): pa.float32(),
        pa.date64(): pa.date32(),
        **dict.fromkeys([pa.large_string(), pa.string_view()], pa.string()),
        **dict.fromkeys([pa.large_binary(), pa.binary_view()], pa.binary()),
    }
    return nearest.get(of, of)


class _Router:
    """Makes the routers of one pass. It can be pickled."""

    def __init__(self, run: Run, orders: bytes, scan: _core.RemoteScan | None = None) -> None:
        self._shards = scan.shards if scan else []
        self._measures = bool(scan and scan.plan)
        self._tasks = Tasks(run.suite, run.aggregators, scan.plan if scan else b"")
        self._orders = orders

    def new(self) -> _core.RemoteRouter:
        return _core.RemoteRouter(self._tasks.suite(), self._orders)

    def route(self, router: _core.RemoteRouter, number: int) -> Batches:
        """The parcels of the shard's keys, and then its outcome."""
        task = self._tasks.new() if self._measures else None
        try:
            router.route(self._shards[number], task)
            yield from parcels_of(task) if task else ()
        except Error as error:
            yield failure_of(number, error)
        else:
            yield outcome_of(number, partial(router.finish, task))


def _marker(routers: _Router) -> Callable[..., pa.Array]:
    made: list[_core.RemoteRouter] = []
    shipped = Shipped(routers.new)

    def mark(*columns: pa.Array) -> pa.Array:
        if not made:
            made.append(shipped())
        return made[0].mark(list(columns), len(columns[0]))

    return mark


def _write_shards(routers: _Router, batches: Batches) -> Batches:
    for batch in batches:
        for number in batch.column(0).to_pylist():
            yield from routers.route(routers.new(), number)


def _read_shards(routers: _Router, rows: pa.Schema, batches: Batches) -> Batches:
    """Each shard's outcomes, in rows that hold nothing else, and then its own rows."""
    schema = rows.append(pa.field("outcome", pa.struct(OUTCOME)))

    def alone(outcome: pa.RecordBatch) -> pa.RecordBatch:
        nulls = [pa.nulls(len(outcome), field.type) for field in rows]
        return pa.record_batch([*nulls, outcome.to_struct_array()], schema=schema)

    for batch in batches:
        for number in batch.column(0).to_pylist():
            router = routers.new()
            yield from map(alone, routers.route(router, number))
            try:
                while (kept := router.next_kept()) is not None:
                    no_outcome = pa.nulls(len(kept), schema.types[-1])
                    yield pa.record_batch([*_cast(kept, rows), no_outcome], schema=schema)
            except Error as error:
                yield alone(failure_of(number, error))


def _cast(batch: pa.RecordBatch, schema: pa.Schema) -> list[pa.Array]:
    columns = []
    for name, column, field in zip(batch.schema.names, batch.columns, schema, strict=True):
        try:
            columns.append(column.cast(field.type))
        except pa.ArrowException as error:
            raise Error(
                f"Spark cannot hold the column {name!r} unchanged: {error}", "data"
            ) from None
    return columns
