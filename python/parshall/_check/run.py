"""All that one run of a suite is given, checked and in one form."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any

from parshall import _core
from parshall._base.errors import Error
from parshall._base.pyspark import is_spark, require_pyspark
from parshall._base.running import keeping_interrupts, threads_of
from parshall._base.values import plain
from parshall._frame.frame import Frame
from parshall._frame.session import bytes_of
from parshall._report.report import Report
from parshall._sources.data import Data, Path, Source, load_data
from parshall._suite.portable import Aggregators, build
from parshall._suite.suite import Suite, SuiteParts, read_suite

Time = datetime | date | str
_MOST_SAMPLES = 100


@dataclass(frozen=True, kw_only=True)
class Run:
    data: Any
    suite: SuiteParts
    aggregators: Aggregators
    spark: Any
    threads: int
    now: int  # Microseconds since 1970.
    samples: int
    references: Mapping[str, Any]
    memory_limit: int
    spill_directory: bytes
    on_progress: Callable[[int, float | None], None] | None = None
    # From a check's id to the times and figures of its baseline.
    past: Callable[[str], Sequence[tuple[int, float]]] | None = None
    # For a run on Spark.
    state: _core.State | None = None

    @property
    def on_spark(self) -> bool:
        return self.spark is not None or is_spark(self.data)

    def build_suite(self) -> _core.Suite:
        return build(self.suite, self.aggregators)

    def local_references(self) -> dict[str, _core.Data]:
        return {name: self._load_reference(name, table) for name, table in self.references.items()}

    def _load_reference(self, name: str, table: Any) -> _core.Data:
        if not is_spark(table):
            return load_data(table)
        if not self.on_spark:
            raise Error(
                f"the table {name!r} is on Spark, and the data is not; pass spark=", "suite"
            )
        from parshall.spark.executor._checks import schema_of

        return load_data(schema_of(table).empty_table())  # Spark's workers read its rows.

    def check(self) -> Report:
        if self.on_spark:
            from parshall.spark.executor._checks import check_on_spark

            return check_on_spark(self)
        with keeping_interrupts():
            return Report(*_core.run(self.build_suite(), load_data(self.data), self))

    def explain(self) -> tuple[str, bool]:
        """The plan, and whether some check does not fit the data."""
        if is_spark(self.data):
            from parshall.spark.executor._checks import explain_frame

            return explain_frame(self)
        return _core.explain(self.build_suite(), load_data(self.data), self)


def prepare(
    data: Data | None,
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
) -> Run:
    data, settings = (data.location, data.settings) if isinstance(data, Source) else (data, "")
    if spark is not None or is_spark(data):
        require_pyspark()
        if threads is not None:
            raise Error("threads is for a run without Spark, which has its own settings", "suite")
        if not is_spark(data) and (not is_spark(spark) or hasattr(data, "__arrow_c_stream__")):
            raise TypeError("spark= takes a SparkSession, and then the data must be paths")
    if not 0 <= samples <= _MOST_SAMPLES:
        raise ValueError(f"samples must be from 0 to {_MOST_SAMPLES}, not {samples}")
    of_session = data._session.udf._aggregators if isinstance(data, Frame) else {}
    values = {name: plain(value) for name, value in (params or {}).items()}
    return Run(
        data=data,
        suite=read_suite(suite)._replace(params=values, source=settings),
        aggregators={**of_session, **(aggregators or {})},
        spark=spark,
        threads=threads_of(threads),
        now=micros_of(now),
        samples=samples,
        references=refs or {},
        memory_limit=bytes_of(memory_limit),
        spill_directory=os.fsencode(spill_directory or ""),
    )


def micros_of(now: Time | None) -> int:
    """A time without a zone is in UTC."""
    if now is None:
        return time.time_ns() // 1000
    try:
        moment = now if isinstance(now, datetime) else datetime.fromisoformat(str(now))
    except ValueError:
        raise Error(f"now must be like 2025-03-02T10:00:00Z, not {now!r}", "suite") from None
    since = moment.replace(tzinfo=moment.tzinfo or UTC) - datetime(1970, 1, 1, tzinfo=UTC)
    return since // timedelta(microseconds=1)
