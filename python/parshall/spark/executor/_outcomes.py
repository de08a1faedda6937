"""What the workers of a job give, and how it reaches the driver."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import pyarrow as pa

from parshall import _core
from parshall._base.errors import Error
from parshall._base.pyspark import is_spark
from parshall._suite.portable import JobResult, Workers
from parshall.spark.compat import _abilities
from parshall.spark.compat._tables import from_arrow
from parshall.spark.compat._workers import Shipped
from ._columns import checked

Batches = Iterator[pa.RecordBatch]

# `kind` is null for an outcome, an error's kind, or _KEYS, where `task` is the keys' bucket.
OUTCOME = pa.schema({"task": pa.int64(), "content": pa.binary(), "kind": pa.string()})
OUTCOME_DDL = "task long, content binary, kind string"
_KEYS = "keys"
# The number of each task that reads a reference or counts keys.
_KEY_TASK = -1


def _row(number: int, content: bytes, kind: str | None) -> pa.RecordBatch:
    return pa.record_batch([[number], [content], [kind]], schema=OUTCOME)


def _key_rows(bucket: int, block: bytes) -> pa.RecordBatch:
    contents = [block, *[b""] * _abilities.empty_rows_after(len(block))]
    rows = len(contents)
    return pa.record_batch([[bucket] * rows, contents, [_KEYS] * rows], schema=OUTCOME)


def failure_of(number: int, error: Error) -> pa.RecordBatch:
    """Bad data is an answer: raised, it would be tried again, and arrive as a Java stack trace."""
    return _row(number, f"on a Spark worker: {error}".encode(), error.kind)


def outcomes_of(number: int, worker: _core.Worker, work: Callable[[], None]) -> Batches:
    """Does a task's work, and gives the blocks of its keys and then its outcome."""
    try:
        work()
        while block := worker.next_key_block():
            yield _key_rows(*block)
        yield _row(number, worker.take(), None)
    except Error as error:
        yield failure_of(number, error)


def gather(
    outcomes: Any, job: _core.Job, workers: Workers, references: Mapping[str, Any]
) -> JobResult:
    """Runs the query of a job's outcomes. Its keys are counted after a shuffle."""
    for name, columns in job.reference_columns.items():
        if is_spark(frame := references[name]):
            read = Shipped(partial(_read_reference, workers, name))
            outcomes = outcomes.union(checked(frame, columns).mapInArrow(read, OUTCOME_DDL))
    if job.holds_keys:
        outcomes = _with_keys_counted(outcomes, job, workers)
    rows = sorted(outcomes.collect(), key=lambda row: row.task)
    for row in rows:
        if row.kind is not None:
            raise Error(bytes(row.content).decode(), row.kind)
    return JobResult(
        outcomes=[bytes(row.content) for row in rows if row.task != _KEY_TASK],
        key_outcomes=[bytes(row.content) for row in rows if row.task == _KEY_TASK],
    )


def _with_keys_counted(outcomes: Any, job: _core.Job, workers: Workers) -> Any:
    if blocks := job.key_blocks:
        table = pa.Table.from_batches([_key_rows(*block) for block in blocks])
        outcomes = outcomes.union(from_arrow(outcomes.sparkSession, table))
    count = Shipped(partial(_count_keys, workers))
    return outcomes.repartition("task").mapInArrow(count, OUTCOME_DDL)


def _read_reference(workers: Workers, name: str, batches: Batches) -> Batches:
    worker = workers.new()

    def work() -> None:
        for batch in batches:
            worker.add_reference(name, batch.columns, batch.num_rows)

    yield from outcomes_of(_KEY_TASK, worker, work)


def _count_keys(workers: Workers, batches: Batches) -> Batches:
    worker = workers.new()
    others = []
    try:
        for batch in batches:
            for number, content, kind in zip(*batch.columns, strict=True):
                if kind.as_py() != _KEYS:
                    others.append(_row(number.as_py(), content.as_py(), kind.as_py()))
                elif block := content.as_py():
                    worker.add_key_block(block)
        worker.count_keys()
        yield _row(_KEY_TASK, worker.take(), None)
    except Error as error:
        yield failure_of(_KEY_TASK, error)
    yield from others
