"""Suites on Spark. Only partials and aggregates come to the driver, never rows."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark import TaskContext

from parshall import _core
from parshall._base.errors import Error
from parshall._base.pyspark import is_spark
from parshall._check.run import Run
from parshall._report.report import Report
from parshall._sources.data import load_data
from parshall._suite.custom_checks import Adapter
from parshall._suite.portable import Tasks
from parshall.spark.compat._workers import Shipped
from ._columns import checked, type_as_checked
from ._outcomes import OUTCOME_DDL, Batches, gather, outcomes_of
from ._pushdown import aggregate, may_aggregate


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
        if may_aggregate(frame, scan):
            if (results := aggregate(frame, scan)) is not None:
                return 1, results
            scans += 1
        read = partial(_read_rows, Tasks(run.suite, run.aggregators, scan.plan))
        needed = checked(frame, scan.columns)
        return scans, *gather(needed.mapInArrow(Shipped(read), OUTCOME_DDL), scan, run)

    return compute


def explain_frame(run: Run) -> tuple[str, bool]:
    frame, suite = run.data, run.build_suite()
    schema = schema_of(frame)
    scan = _core.plan_frame(suite, schema, run)
    text, has_errors = _core.explain(suite, _core.Data.from_stream(schema.empty_table(), True), run)
    how = "computed by Spark itself"
    if not may_aggregate(frame, scan):
        how = f"with {len(scan.columns)} of its columns moved to the Python workers"
    return f"Data: a Spark DataFrame, {how}\n" + text.partition("\n")[2], has_errors


def schema_of(frame: Any) -> pa.Schema:
    if not hasattr(frame, "mapInArrow"):
        raise TypeError(f"expected a Spark DataFrame, not {type(frame).__name__}")
    if frame.isStreaming:
        raise Error("a streaming frame has no end; check each batch in foreachBatch", "suite")
    return pa.schema(type_as_checked(frame.schema))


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
