"""An action gathers its tasks' reports. If it succeeds, it publishes each partition's latest."""

import pickle
import threading
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import pyspark

from .. import _core
from .._errors import Error
from . import _accumulator, _batches, _keepers, _plans, _private, _requests, _sites, _task
from ._accumulator import LOCK
from ._plans import Uses
from ._task import Report

_thread = threading.local()
_listening: dict[str, "Action"] = {}
_sessions_heard_from: set[str] = set()


def current_tag() -> str | None:
    return getattr(_thread, "tag", None)


def is_idle() -> bool:
    """No function holds an accumulator, or this thread is already within an action."""
    return not _accumulator.any_shipped() or current_tag() is not None


def uses_in(frame: Any) -> Uses:
    if not _accumulator.any_shipped():
        return {}
    return _plans.uses_in(_private.explained(frame, "extended"))


def receive(pickled: bytes) -> None:
    report: Report = pickle.loads(pickled)
    with LOCK:
        if action := _listening.get(report.action):
            action.take(report)


def run(spark: Any, uses: Uses, call: Callable[[], Any]) -> Any:
    action = Action(spark, uses)
    with action.running():
        result = call()
    action.succeed()
    return result


def prepare(spark: Any, uses: Uses, call: Callable[[], Any]) -> Any:
    """Runs jobs that only prepare a later action. What they leave in keepers counts with that."""
    action = Action(spark, uses)
    with action.running():
        result = call()
    action.fail()
    return result


class Action:
    def __init__(self, spark: Any, uses: Uses) -> None:
        self._spark, self._uses = spark, uses
        self._session = _batches.owner(_private.session_key(spark))
        self._keys = {key for site in uses for key in _plans.keys_of(site)}
        _plans.require_exact(uses)
        _accumulator.require_session(self._keys, self._session)
        self._name = uuid.uuid4().hex
        # None stands for a use whose result nothing keeps.
        self._keepers = {site: {use.keeper for use in its} for site, its in uses.items() if its}
        self._reports: defaultdict[str | None, list[Report]] = defaultdict(list)
        self._succeeded: bool | None = None
        self._watch = _requests.Watch(self._session)

    @contextmanager
    def running(self) -> Iterator[None]:
        """The jobs that this thread starts meanwhile belong to the action."""
        self._tag_jobs(_task.tag_of(self._name, self._keepers))
        try:
            if self._keepers:
                _private.require_pinned_threads(self._spark)
                _listening[self._name] = self
                self._watch.begin()
                _keepers.fill_caches(self._uses)
            yield
        except BaseException:
            self.fail()
            raise
        finally:
            self._tag_jobs(None)

    def _tag_jobs(self, tag: str | None) -> None:
        _thread.tag = tag
        if not _private.is_connect(self._spark):
            self._spark.sparkContext.setLocalProperty(_task.TAG_PROPERTY, tag)

    def take(self, report: Report) -> None:
        _sessions_heard_from.add(self._session)
        for keeper in self._keepers[report.site]:
            if keeper:
                _keepers.owe(keeper, report)
            elif self._succeeded is not False:
                self._reports[None].append(report)
        if self._succeeded:
            self._publish(held=True)

    def fail(self) -> None:
        with LOCK:
            if self._succeeded is None:
                self._succeeded = False
                self._reports.clear()
                self._watch.cancel()
                # Connect brings a failed query's reports with a later one.
                if not any(map(any, self._keepers.values())):
                    _listening.pop(self._name, None)

    def succeed(self) -> None:
        try:
            self._require_reports()
        except BaseException:
            self.fail()
            raise
        batch = _batches.current()
        with LOCK:
            self._succeeded = True
            more_may_come = self._watch.follow(partial(_accumulator.doubt, self._keys), self._close)
            if not more_may_come:
                _listening.pop(self._name, None)
            if batch and self._uses:
                batch.releases[self._name] = self._release
            self._publish(held=more_may_come or batch is not None)

    def _require_reports(self) -> None:
        if not self._keepers:
            return
        self._watch.end()
        # Its value is read without asking this package, so it cannot wait or raise then.
        if _accumulator.any_keyed(self._keys):
            self._watch.wait()
            if self._watch.is_lost:
                raise Error(_accumulator.LOST, "io")
        if self._session not in _sessions_heard_from and not hasattr(_thread, "is_probing"):
            _probe(self._spark, self._session)

    def _close(self) -> None:
        with LOCK:
            del _listening[self._name]
            _accumulator.release(self._name, keep=True)

    def _release(self, keep: bool) -> None:
        with LOCK:
            _accumulator.release(self._name, keep)
            for keeper, reports in self._reports.items():
                if keeper and not keep:
                    _keepers.take_back(keeper, reports)

    def _publish(self, *, held: bool) -> None:
        for keeper in {keeper for its in self._keepers.values() for keeper in its if keeper}:
            self._reports[keeper] += _keepers.claim(keeper, self._name)
        partials: dict[str, list[Any]] = {key: [] for key in self._keys}
        for report in _latest([report for its in self._reports.values() for report in its]):
            added = pickle.loads(report.partials)
            if isinstance(added, str):
                raise Error(f"what was added to an accumulator cannot be pickled: {added}", "suite")
            for key, one in added.items():
                partials.setdefault(key, []).append(one)
        _accumulator.publish(partials, self._name if held else None)


def _probe(spark: Any, session: str) -> None:
    """Tells an action that had no rows from a Spark that does not deliver reports."""
    function, site = _sites.pack(partial(map, lambda batch: batch), "map")
    _thread.is_probing = True
    try:
        with_partition = spark.range(0, 1, 1, 1).selectExpr("id", "0 AS part")
        with_partition.mapInArrow(function, "id long").filter(_plans.mark(site)).count()
    finally:
        del _thread.is_probing
    _requests.wait_for_reports(session)
    if session not in _sessions_heard_from:
        raise Error(
            f"Spark {spark.version} with PySpark {pyspark.__version__} does not bring what workers "
            f"add to accumulators back to the driver; {_private.ADVICE}",
            "suite",
        )


def _latest(reports: list[Report]) -> list[Report]:
    """In an order that does not depend on when they came, so that floats round the same."""
    _require_distinct_names(reports)
    partitions = {(report.site, report.partition) for report in reports}
    ordered = sorted(partitions, key=lambda p: (p[0], isinstance(p[1], str), p[1]))
    numbers = {partition: number for number, partition in enumerate(ordered)}
    attempts = [(numbers[r.site, r.partition], r.attempt, r) for r in reports]
    return _core.latest_attempts(attempts, len(numbers))


def _require_distinct_names(reports: list[Report]) -> None:
    tasks: dict[tuple[str, int | str, int], int] = {}
    for report in reports:
        if report.task_if_nan:
            stage, task = report.task_if_nan
            if tasks.setdefault((report.site, report.partition, stage), task) != task:
                raise Error(
                    "pandas shows both a null key and a NaN key as NaN, so what their groups added "
                    "to an accumulator cannot be told apart; use applyInArrow",
                    "suite",
                )
