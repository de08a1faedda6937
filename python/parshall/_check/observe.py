"""A suite that rides on the user's own action."""

from collections.abc import Mapping
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import pyarrow as pa

from parshall import _core, functions
from parshall._base.errors import Error
from parshall._base.pyspark import is_spark
from parshall._frame.frame import Frame
from parshall._report.report import Report
from parshall._suite.custom_checks import Adapter
from parshall._suite.portable import Aggregators, JobResult
from parshall._suite.suite import Suite
from .run import Run, Time, prepare


class ObservedReport:
    """The handle that `parshall.observe` gives beside the frame."""

    def __init__(self, suite: _core.Suite, engine: Any, run: Run, partials: Any) -> None:
        self._suite, self._engine, self._run = suite, engine, run
        self._partials = partials
        # Each action that succeeds replaces this object, even if it saw no row.
        self._before_any = partials.last

    @property
    def report(self) -> Report:
        """The report of the latest successful action that read the whole frame, or an error."""
        if self._partials.last is self._before_any:
            raise Error(
                "there is no report until an action on the observed frame succeeds", "suite"
            )
        whole = self._partials._last_whole
        if whole is None and not self._engine.is_known_to_be_empty():
            raise Error(
                "there is no report, as the actions so far may have read only part of the observed "
                "frame's rows, as a limit does; run one that reads them all, such as count",
                "suite",
            )
        # The action has done the job already.
        done = SimpleNamespace(holds_rows=True, submit=lambda _: JobResult(list(whole or [])))
        data = _core.Data.from_schema(self._engine.schema)
        return Report(_core.evaluate(self._suite, data, self._run, done).report)

    def __bool__(self) -> bool:
        return bool(self.report)


def observe(
    frame: Any,
    suite: Suite,
    *,
    aggregators: Aggregators | None = None,
    params: Mapping[str, object] | None = None,
    now: Time | None = None,
    samples: int = 3,
) -> tuple[Any, ObservedReport]:
    """The same rows, and a handle whose `report` the next action on all of them fills, with no
    scan of its own. The frame is a Frame or an attached session's Spark DataFrame.

    The report comes after the action, so it cannot keep bad rows from being written.
    """
    run = prepare(frame, suite, aggregators=aggregators, params=params, now=now, samples=samples)
    parts = run.suite
    if any(isinstance(check, Adapter) and check.contract == "classic" for check in parts.checks):
        raise Error("a classic check reads the data itself, so it cannot be observed", "suite")
    engine: Any
    if isinstance(frame, Frame):
        engine = _Embedded(frame)
    elif is_spark(frame):
        from parshall.spark.executor._observed import ObservedFrame

        engine = ObservedFrame(frame)
    else:
        raise TypeError(f"expected a Frame or a Spark DataFrame, not {type(frame).__name__}")
    built = run.build_suite()
    for _, kind, _ in built.entries():
        if kind in ("sql", "drift"):
            what = "the data itself" if kind == "sql" else "another table"
            raise Error(f"the check {kind} reads {what}, so it cannot be observed", "suite")
    job = _core.job_over_rows(built, _core.Data.from_schema(engine.schema), run)
    if job.holds_keys:
        raise Error(
            "unique, foreign_key, DISTINCT, same_rows, no_overlap, increasing, median, percentile "
            "and mode need every key or value, so they cannot be observed",
            "suite",
        )
    workers = run.workers_of(job.recipe)

    def join(a: list[bytes], b: list[bytes]) -> list[bytes]:
        return [workers.merged(a + b)] if a and b else a + b

    partials = engine.session.accumulator("observed checks", [], join, join)

    def measure(*columns: pa.Array) -> pa.Array:
        partials.add([workers.outcome_of(list(columns), len(columns[0]))])
        return pa.repeat(True, len(columns[0]))

    return engine.filtered(measure, job.columns), ObservedReport(
        built, engine, replace(run, data=None), partials
    )


class _Embedded:
    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self.schema = frame.schema
        self.session = frame._session

    def filtered(self, measure: Any, columns: list[int]) -> Frame:
        args = [self._frame[self.schema.names[index]] for index in columns] or [functions.lit(0)]
        return self._frame.filter(functions.arrow_udf(measure, "boolean")(*args))

    def is_known_to_be_empty(self) -> bool:
        return False
