"""An action gathers its tasks' reports. If it succeeds, it publishes each partition's latest."""

import pickle
import threading
import uuid
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from .. import _core
from .._errors import Error
from . import _accumulator, _batches, _plans, _private, _requests
from ._accumulator import LOCK
from ._task import ACTION_PREFIX, ACTION_PROPERTY, Report

Partition = tuple[str, int | str]  # With its site.


@dataclass
class _Cache:
    counted_by: dict[Partition, str] = field(default_factory=dict)
    # Computed by an action that failed. The next one will find them cached, and send no report.
    owed: list[Report] = field(default_factory=list)


_thread = threading.local()
_listening: dict[str, "Action"] = {}
_caches: defaultdict[str, _Cache] = defaultdict(_Cache)
# For an action whose plan does not show a site, such as one on an RDD.
_latest_caches: dict[str, set[str | None]] = {}


def current_name() -> str | None:
    return getattr(_thread, "action", None)


def receive(pickled: bytes) -> None:
    report: Report = pickle.loads(pickled)
    with LOCK:
        if action := _listening.get(report.action):
            action.take(report)


def forget_caches(caches: set[str | None] | None) -> None:
    """Of all, if None. A frame that is cached again is counted again."""
    with LOCK:
        for cache in [cache for cache in _caches if caches is None or cache in caches]:
            del _caches[cache]
        for site in [s for s, its in _latest_caches.items() if caches is None or its & caches]:
            del _latest_caches[site]


class Action:
    def __init__(self, spark: Any, uses: dict[str, list[_plans.Use]]) -> None:
        self._spark = spark
        self._session = _batches.owner(_private.session_key(spark))
        for site, its in uses.items():
            _plans.require_exact(its)
            for key in _plans.keys_of(site):
                _accumulator.require_session(key, self._session)
        self._name = ACTION_PREFIX + uuid.uuid4().hex
        self._caches = {site: {use.cache for use in its} for site, its in uses.items()}
        self._reports: list[Report] = []
        self._succeeded: bool | None = None
        with LOCK:
            for site, caches in self._caches.items():
                if any(caches):
                    _latest_caches[site] = caches
                else:
                    _latest_caches.pop(site, None)

    @contextmanager
    def running(self) -> Iterator[None]:
        """The jobs that this thread starts meanwhile belong to the action."""
        _listening[self._name] = self
        self._name_jobs(self._name)
        try:
            yield
        except BaseException:
            self.fail()
            raise
        finally:
            self._name_jobs(None)

    def _name_jobs(self, name: str | None) -> None:
        _thread.action = name
        if not _private.is_connect(self._spark):
            self._spark.sparkContext.setLocalProperty(ACTION_PROPERTY, name)

    def _caches_of(self, site: str) -> set[str | None]:
        """None stands for a use that is not cached."""
        return self._caches.get(site) or _latest_caches.get(site) or {None}

    def take(self, report: Report) -> None:
        if self._succeeded is False:
            for cache in filter(None, self._caches_of(report.site)):
                _caches[cache].owed.append(report)
            return
        self._reports.append(report)
        if self._succeeded:
            self._publish(held=True)

    def fail(self) -> None:
        with LOCK:
            if self._succeeded is not None:
                return
            self._succeeded = False
            while self._reports:
                self.take(self._reports.pop())
            # Connect brings a failed query's reports with a later one.
            if not any(map(any, self._caches.values())):
                _listening.pop(self._name, None)

    def succeed(self) -> None:
        batch = _batches.current()
        with LOCK:
            self._succeeded = True
            for caches in self._caches.values():
                for cache in filter(None, caches):
                    self._reports += _caches[cache].owed
                    _caches[cache].owed.clear()
            more_may_come = _requests.after_those_in_flight(self._session, self._close)
            if not more_may_come:
                del _listening[self._name]
            if batch and (self._caches or self._reports):
                batch.releases[self._name] = partial(_release, self._name)
            self._publish(held=more_may_come or batch is not None)

    def _close(self) -> None:
        with LOCK:
            del _listening[self._name]
            _accumulator.release(self._name, keep=True)

    def _is_new(self, report: Report) -> bool:
        partition = report.site, report.partition
        counters = [
            _caches[cache].counted_by.setdefault(partition, self._name) if cache else self._name
            for cache in self._caches_of(report.site)
        ]
        return self._name in counters

    def _publish(self, *, held: bool) -> None:
        partials: dict[str, list[Any]] = {
            key: [] for site in self._caches for key in _plans.keys_of(site)
        }
        for report in filter(self._is_new, _latest(self._reports)):
            added = pickle.loads(report.partials)
            if isinstance(added, str):
                raise Error(f"what was added to an accumulator cannot be pickled: {added}", "suite")
            for key, one in added.items():
                partials.setdefault(key, []).append(one)
        _accumulator.publish(partials, self._name if held else None)


def _release(action: str, keep: bool) -> None:
    with LOCK:
        _accumulator.release(action, keep)
        if not keep:
            for cache in _caches.values():
                cache.counted_by = {p: by for p, by in cache.counted_by.items() if by != action}


def _latest(reports: list[Report]) -> list[Report]:
    """In an order that does not depend on when they came, so that floats round the same."""
    partitions = {(report.site, report.partition) for report in reports}
    ordered = sorted(partitions, key=lambda p: (p[0], isinstance(p[1], str), p[1]))
    numbers = {partition: number for number, partition in enumerate(ordered)}
    attempts = [(numbers[r.site, r.partition], r.attempt, r) for r in reports]
    return _core.latest_attempts(attempts, len(numbers))
