"""Suites on Spark. Only partials and aggregates come to the driver, never rows."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark import TaskContext

from .. import _core
from .._attach import is_spark
from .._contracts import Adapter
from .._data import load_data
from .._errors import Error
from .._portable_suite import Tasks
from .._report import Report
from .._run import Run
from .._types import arrow_type
from ._outcomes import OUTCOME_DDL, Batches, gather, numbered, outcomes_of
from ._workers import Shipped

# The library can tell whether such a value is null, and nothing else.
_UNSUPPORTED = pa.decimal128(1, -1)


def check_on_spark(run: Run) -> Report:
    suite = run.build_suite()
    if is_spark(run.data):
        return Report(*_core.run_on_frame(suite, schema_of(run.data), frame_scan(run), run))
    return Report(*_core.run_on_files(suite, load_data(run.data), file_scan(run), run))


def file_scan(run: Run) -> Callable[[_core.RemoteScan], Any]:
    def compute(scan: _core.RemoteScan) -> Any:
        shards = scan.shards
        if not shards:
            return 1, []
        read = partial(_read_shards, Tasks(run.suite, run.aggregators, scan.plan), shards)
        numbers = run.spark.range(0, len(shards), 1, scan.tasks)
        return 1, *gather(numbers.mapInArrow(Shipped(read), OUTCOME_DDL), scan, run)

    return compute


def frame_scan(run: Run) -> Callable[[_core.RemoteScan], Any]:
    frame = run.data
    for check in run.suite.checks:
        if isinstance(check, Adapter):
            check.read_instead(frame)

    def compute(scan: _core.RemoteScan) -> Any:
        scans = 1
        if scan.spark_aggregates and _means_the_same(frame):
            try:
                query = (
                    numbered(frame)
                    .selectExpr(*scan.spark_columns)
                    .selectExpr(*scan.spark_aggregates)
                )
                names = (f"r{index}" for index in range(len(scan.spark_aggregates)))
                return 1, query.toDF(*names).toArrow().combine_chunks().to_batches()[0]
            except Exception as error:
                # It has ended the whole aggregate. The workers' task can say whose error it is.
                if not _is_arithmetic(error):
                    raise
                scans += 1
        read = partial(_read_rows, Tasks(run.suite, run.aggregators, scan.plan))
        needed = numbered(frame).selectExpr(*[f"c{index}" for index in scan.columns] or ["true"])
        return scans, *gather(needed.mapInArrow(Shipped(read), OUTCOME_DDL), scan, run)

    return compute


def explain_frame(run: Run) -> tuple[str, bool]:
    frame, suite = run.data, run.build_suite()
    schema = schema_of(frame)
    scan = _core.plan_frame(suite, schema, run)
    text, has_errors = _core.explain(suite, _core.Data.from_stream(schema.empty_table(), True), run)
    how = "computed by Spark itself"
    if not scan.spark_aggregates or not _means_the_same(frame):
        how = f"with {len(scan.columns)} of its columns moved to the Python workers"
    return f"Data: a Spark DataFrame, {how}\n" + text.partition("\n")[2], has_errors


def schema_of(frame: Any) -> pa.Schema:
    if not hasattr(frame, "mapInArrow"):
        raise TypeError(f"expected a Spark DataFrame, not {type(frame).__name__}")
    if frame.isStreaming:
        raise Error("a streaming frame has no end; check each batch in foreachBatch", "suite")
    return pa.schema(_arrow_type(frame.schema))


def _arrow_type(of: Any) -> pa.DataType:
    name = of.typeName()
    if name == "struct":
        return pa.struct([(field.name, _arrow_type(field.dataType)) for field in of.fields])
    if name == "array":
        return pa.list_(_arrow_type(of.elementType))
    if name == "map":
        return pa.map_(_arrow_type(of.keyType), _arrow_type(of.valueType))
    try:
        return pa.string() if name in ("string", "char", "varchar") else arrow_type(of)
    except (Error, TypeError):
        return _UNSUPPORTED


def _means_the_same(frame: Any) -> bool:
    """Without ANSI Spark hides overflows, and a collation changes which strings are equal."""
    is_ansi = frame.sparkSession.conf.get("spark.sql.ansi.enabled").lower() == "true"
    return is_ansi and not re.search(r'"__COLLATIONS"| collate ', frame.schema.json())


def _is_arithmetic(error: Exception) -> bool:
    return "ArithmeticException" in f"{type(error).__name__} {error}"


def _read_shards(tasks: Tasks, shards: list[bytes], batches: Batches) -> Batches:
    for batch in batches:
        for number in batch.column(0).to_pylist():
            task = tasks.new()
            yield from outcomes_of(number, task, partial(task.add_shard, shards[number]))


def _read_rows(tasks: Tasks, batches: Batches) -> Batches:
    task = tasks.new()

    def work() -> None:
        for batch in batches:
            task.add_rows(batch.columns, batch.num_rows)

    context = TaskContext.get()
    yield from outcomes_of(context.partitionId() if context else 0, task, work)
