import json
import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from parshall import _core
from parshall._base.errors import Error, describe
from parshall._base.running import keeping_interrupts
from parshall._frame.frame import Frame
from parshall._report.report import Report
from parshall._sources.data import Data, Path, load_data
from parshall._sources.producers import as_arrow, carrying_index
from parshall._suite.portable import Aggregators
from parshall._suite.suite import Suite
from .run import Run, Time, prepare

# Spark reads only the columns that this lists, which would hide the one that is added.
_SPARK_SCHEMA = b"org.apache.spark.sql.parquet.row.metadata"


class Split:
    """The outcome of `parshall.split`. Each row is in exactly one of `passed` and `failed`.

    The parts are Spark DataFrames on Spark, Frames for a Frame, and otherwise pyarrow tables.
    `failed` and `warned` have one more column, `_failed_checks`: the ids that the row broke.
    """

    def __init__(self, report: Report, doubt: str, passed: Any, failed: Any, warned: Any) -> None:
        self.report = report
        self.failed = failed
        self._doubt = doubt
        self._passed = passed
        self.warned = warned

    @property
    def passed(self) -> Any:
        """The rows that broke no critical row check. It raises if one of those had an error."""
        if self._doubt:
            raise Error(self._doubt, self.report.to_dict()["error"]["kind"])
        return self._passed

    def __bool__(self) -> bool:
        return bool(self.report)

    def __repr__(self) -> str:
        return f"<parshall.Split {self.report.status}: {self.report.rows} rows>"


def split(
    data: Data,
    suite: Suite,
    *,
    threads: int | None = None,
    aggregators: Aggregators | None = None,
    spark: Any = None,
    params: Mapping[str, object] | None = None,
    refs: Mapping[str, Data] | None = None,
    now: Time | None = None,
    samples: int = 3,
    memory_limit: int | str | None = None,
    spill_directory: Path | None = None,
) -> Split:
    """Runs a suite as `check` does, and splits the rows, from one evaluation of the data.

    A row fails if it breaks a critical row check, whatever that check's `tolerance`. One that
    breaks only warnings is in `passed`, and in `warned` too. Embedded, the parts are in memory.
    """
    run = prepare(
        data,
        suite,
        threads=threads,
        aggregators=aggregators,
        spark=spark,
        params=params,
        refs=refs,
        now=now,
        samples=samples,
        memory_limit=memory_limit,
        spill_directory=spill_directory,
    )
    if run.on_spark:
        from parshall.spark.executor._split import split_on_spark

        return split_on_spark(run)
    data, built, declared = run.data, run.build_suite(), None
    with keeping_interrupts():
        if hasattr(data, "__arrow_c_stream__") and not isinstance(data, Frame):
            stream = _started(data)
            data, declared = carrying_index(stream), stream.schema
        report, doubt, *tables = _core.split(built, load_data(data), run)
    parts = [table and _as_declared(pa.Table.from_batches(*table), declared) for table in tables]
    if isinstance(data, Frame):
        parts = [part if part is None else data._session.from_arrow(part) for part in parts]
    return Split(Report(*report), doubt, *parts)


def _started(data: object) -> pa.RecordBatchReader:
    try:
        return pa.RecordBatchReader.from_stream(as_arrow(data, with_index=True))
    except Exception as error:
        raise Error(f"the data is not a stream of rows: {describe(error)}", "data") from error


def _as_declared(table: pa.Table, declared: pa.Schema | None) -> pa.Table:
    """With the nullability and the metadata of the input, in which pandas keeps its index."""
    if declared is None:
        return table
    fields = list(table.schema)
    for index, field in enumerate(declared):
        fields[index] = field.with_name(fields[index].name).with_type(fields[index].type)
    metadata = declared.metadata
    if metadata and len(fields) > len(declared):
        metadata = {key: value for key, value in metadata.items() if key != _SPARK_SCHEMA}
    if metadata and b"pandas" in metadata:
        metadata = {**metadata, b"pandas": _without_stale_range(metadata[b"pandas"], len(table))}
    return pa.Table.from_arrays(table.columns, schema=pa.schema(fields, metadata))


def _without_stale_range(described: bytes, rows: int) -> bytes:
    """A RangeIndex is in no column, so it labels only a part that has every row."""
    try:
        frame = json.loads(described)
        (index,) = frame["index_columns"]
        if len(range(index["start"], index["stop"], index["step"])) == rows:
            return described
    except (ValueError, TypeError, KeyError):
        return described
    return json.dumps({**frame, "index_columns": []}).encode()


class Paths(NamedTuple):
    passed: bytes | None
    failed: bytes | None
    overwrite: bool
    keep: list[bytes]


def check_with_quarantine(
    run: Run, passed: str | None, failed: str | None, overwrite: bool, keep: Sequence[str] = ()
) -> Report:
    """`keep` names the command's other files, which the rows must not replace."""
    paths = Paths(
        passed=None if passed is None else os.fsencode(passed),
        failed=None if failed is None else os.fsencode(failed),
        overwrite=overwrite,
        keep=[os.fsencode(path) for path in (run.suite.file, *keep) if path],
    )
    if run.on_spark:
        from parshall.spark.executor._split import quarantine_on_spark

        return quarantine_on_spark(run, paths)
    with keeping_interrupts():
        return Report(*_core.quarantine(run.build_suite(), load_data(run.data), paths, run))
