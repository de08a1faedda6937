"""What the tasks of a scan give, and how it reaches the driver."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pyarrow as pa

from parshall import _core
from parshall._base.errors import Error
from parshall._base.pyspark import is_spark
from parshall._check.run import Run
from parshall._suite.portable import Tasks
from parshall.spark.compat._workers import Shipped
from ._columns import checked

Batches = Iterator[pa.RecordBatch]

# `kind` is null for a partial, an error's kind, or _PARCEL, where `task` is the keys' bucket.
OUTCOME = pa.schema({"task": pa.int64(), "partial": pa.binary(), "kind": pa.string()})
OUTCOME_DDL = "task long, partial binary, kind string"
_PARCEL = "parcel"
# The number of each task that reads another table or counts keys.
_KEY_TASK = -1


def _row(number: int, content: bytes, kind: str | None) -> pa.RecordBatch:
    return pa.record_batch([[number], [content], [kind]], schema=OUTCOME)


def failure_of(number: int, error: Error) -> pa.RecordBatch:
    """Bad data is an answer: raised, it would be tried again, and arrive as a Java stack trace."""
    return _row(number, f"on a Spark worker: {error}".encode(), error.kind)


def outcome_of(number: int, work: Callable[[], bytes]) -> pa.RecordBatch:
    try:
        return _row(number, work(), None)
    except Error as error:
        return failure_of(number, error)


def parcels_of(task: _core.RemoteTask) -> Batches:
    while parcel := task.next_parcel():
        yield _row(*parcel, _PARCEL)


def outcomes_of(number: int, task: _core.RemoteTask, work: Callable[[], None]) -> Batches:
    """The parcels of a task's keys, and then its partial."""
    try:
        work()
        if isinstance(task, _core.RemoteTask):  # A profile's task has no keys.
            yield from parcels_of(task)
        yield _row(number, task.take(), None)
    except Error as error:
        yield failure_of(number, error)


def gather(outcomes: Any, scan: _core.RemoteScan, run: Run) -> tuple[list[bytes], list[bytes]]:
    """The tasks' partials, and those of the keys, which are counted after a shuffle."""
    if scan.holds_keys:
        outcomes = _with_keys_counted(outcomes, scan, run)
    rows = _collect(outcomes)
    return (
        [bytes(row.partial) for row in rows if row.task != _KEY_TASK],
        [bytes(row.partial) for row in rows if row.task == _KEY_TASK],
    )


def partials_of(outcomes: Any) -> list[bytes]:
    return [bytes(row.partial) for row in _collect(outcomes)]


def _collect(outcomes: Any) -> list[Any]:
    rows = sorted(outcomes.collect(), key=lambda row: row.task)
    for row in rows:
        if row.kind is not None:
            raise Error(bytes(row.partial).decode(), row.kind)
    return rows


def _with_keys_counted(outcomes: Any, scan: _core.RemoteScan, run: Run) -> Any:
    tasks = Tasks(run.suite, run.aggregators, scan.plan)
    if parcels := scan.parcels:
        table = pa.Table.from_batches([_row(*parcel, _PARCEL) for parcel in parcels])
        outcomes = outcomes.union(outcomes.sparkSession.createDataFrame(table))
    for name, columns in scan.reference_columns.items():
        if is_spark(frame := run.references[name]):
            keys = checked(frame, columns)
            read = partial(_read_reference, tasks, name)
            outcomes = outcomes.union(keys.mapInArrow(Shipped(read), OUTCOME_DDL))
    count = partial(_count_keys, tasks)
    return outcomes.repartition("task").mapInArrow(Shipped(count), OUTCOME_DDL)


def _read_reference(tasks: Tasks, name: str, batches: Batches) -> Batches:
    task = tasks.new()

    def work() -> None:
        for batch in batches:
            task.add_reference(name, batch.columns, batch.num_rows)

    yield from outcomes_of(_KEY_TASK, task, work)


def _count_keys(tasks: Tasks, batches: Batches) -> Batches:
    task = tasks.new()
    others = []

    def count() -> bytes:
        for batch in batches:
            for number, content, kind in zip(*batch.columns, strict=True):
                if kind.as_py() == _PARCEL:
                    task.add_parcel(content.as_py())
                else:
                    others.append(_row(number.as_py(), content.as_py(), kind.as_py()))
        task.count_keys()
        return task.take()

    yield outcome_of(_KEY_TASK, count)
    yield from others
