"""Caches and shuffles keep a function's result, so each of their partitions counts only once."""

import contextlib
import threading
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from .._errors import Error
from . import _plans, _private
from ._accumulator import LOCK
from ._task import Report


@dataclass
class _Keeper:
    counted_by: dict[tuple[str, int | str], str] = field(default_factory=dict)
    # They wait for an action that succeeds, which may find the result kept and get no report.
    owed: list[Report] = field(default_factory=list)
    filling: threading.Lock = field(default_factory=threading.Lock)
    is_filled: bool = False
    # Another cache or an RDD can compute it again, even after it is unpersisted.
    is_nested: bool = False


_keepers: defaultdict[str, _Keeper] = defaultdict(_Keeper)
_cached_frames: dict[str, Any] = {}


def owe(keeper: str, report: Report) -> None:
    _keepers[keeper].owed.append(report)


def claim(keeper: str, action: str) -> list[Report]:
    """The reports of the partitions that no other action has counted. The caller holds LOCK."""
    kept = _keepers[keeper]
    owed, kept.owed = kept.owed, []
    return [r for r in owed if kept.counted_by.setdefault((r.site, r.partition), action) == action]


def take_back(keeper: str, reports: list[Report]) -> None:
    """They are owed again, as the action that claimed them no longer counts."""
    if kept := _keepers.get(keeper):
        kept.owed += reports
        for report in reports:
            kept.counted_by.pop((report.site, report.partition), None)


def forget(keeper: str) -> None:
    """Frees the memory of one that has ended."""
    with LOCK:
        _cached_frames.pop(keeper, None)
        if keeper in _keepers and not _keepers[keeper].is_nested:
            del _keepers[keeper]


def cache_of(frame: Any) -> str | None:
    """Of a frame that is cached, if it is the first to keep the result of a site."""
    uses = _plans.each(_plans.uses_in(_private.explained(frame, "simple")))
    return next((use.cache for use in uses if use.caches_above == 1), None)


def note_cached(frame: Any) -> None:
    if cache := cache_of(frame):
        with LOCK:
            _cached_frames[cache] = frame


def is_cached(frame: Any) -> bool:
    level = frame.storageLevel
    return bool(level.useMemory or level.useDisk)


def fill_caches(uses: _plans.Uses) -> None:
    """By jobs that do nothing else.

    A task that fails sends no report, but the partition that it has cached stays, so its next
    attempt would not run the function either.
    """
    for use in sorted(_plans.each(uses), key=lambda use: -use.caches_above):
        if use.cache:
            with LOCK:
                kept = _keepers[use.cache]
                kept.is_nested |= use.caches_above != 1
            with kept.filling:
                if not kept.is_filled:
                    _fill(use.cache)
                    kept.is_filled = True


def _fill(cache: str) -> None:
    frame = _frame_of(cache)
    try:
        frame.count()
    except BaseException:
        # Spark drops the reports of the tasks that outlive a failed job, and keeps their rows.
        with contextlib.suppress(Exception):
            level = frame.storageLevel
            frame.unpersist().persist(level)
        raise


def _frame_of(cache: str) -> Any:
    if cache not in _cached_frames:
        # A refresh gives a cache another name.
        for name, frame in list(_cached_frames.items()):
            now = None
            with contextlib.suppress(Exception):  # Its view or its session may be gone.
                now = cache_of(frame) if is_cached(frame) else None
            if now != name:
                with LOCK:
                    _cached_frames.pop(name, None)
                    if now:
                        _cached_frames[now] = frame
    if cache not in _cached_frames:
        raise Error(
            "a function that uses an accumulator is in a cache that Parshall did not see being "
            "made, or that has ended; make it with DataFrame.cache in an attached session",
            "suite",
        )
    return _cached_frames[cache]
