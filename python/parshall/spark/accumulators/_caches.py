"""The cached frames that have sites. A plan names a cache, and only its frame can fill it."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from parshall._base.errors import Error
from parshall.spark.compat import _settings
from . import _plans, _stores
from ._accumulator import LOCK
from ._plans import Uses


@dataclass(eq=False)
class Cache:
    frame: Any
    uses: Uses = field(default_factory=dict)  # The frame's uses when its plan was last read.
    mark: str | None = None  # The mark whose frame is exactly this one, if any.

    @property
    def name(self) -> str | None:
        """The cache's name in plans. None if all of its sites are in caches beneath it."""
        return next((use.cache for use in _plans.each(self.uses) if use.caches_above == 1), None)

    @property
    def stores(self) -> set[str]:
        return {use.cache for use in _plans.each(self.uses) if use.cache}

    def read(self) -> None:
        """A refresh, or the end of a cache beneath it, gives a cache another name."""
        uses = {}
        with contextlib.suppress(Exception):  # The frame's view or its session may be gone.
            uses = _plans.read(self.frame, "simple") if is_cached(self.frame) else {}
        self.uses = uses
        with LOCK:
            if not uses and self in _caches:
                _caches.remove(self)


_caches: list[Cache] = []  # Each cache comes after those that it was made from.


def is_cached(frame: Any) -> bool:
    level = frame.storageLevel
    return bool(level.useMemory or level.useDisk)


def note(frame: Any, mark: str | None = None) -> Cache:
    """Records a frame that has just been cached."""
    cache = Cache(frame, mark=mark)
    with LOCK:
        _caches.append(cache)
    cache.read()
    return cache


@contextlib.contextmanager
def _planning(frame: Any, uses: Uses) -> Iterator[None]:
    """A cache keeps the settings of when it is made, or when one beneath it ends."""
    with contextlib.ExitStack() as stack:
        if uses:
            stack.enter_context(_settings.finishing_stages(frame.sparkSession))
        if any(_plans.calls(uses)):
            stack.enter_context(_settings.keeping_calls_in_place(frame.sparkSession))
        yield


def begin(frame: Any, persist: Callable[[], Any]) -> Any:
    if not (uses := _plans.read(frame, "simple")):
        return persist()
    with _planning(frame, uses):
        result = persist()
    note(frame)
    return result


def end(frame: Any, unpersist: Callable[[], Any]) -> Any:
    ended = Cache(frame)
    if _caches:
        ended.read()
    with _planning(frame, ended.uses):
        result = unpersist()
    with LOCK:
        _caches[:] = [
            cache
            for cache in _caches
            if cache.frame is not frame and not (ended.name and cache.name == ended.name)
        ]
    if ended.name:
        _stores.forget(ended.name)
    return result


def plan_again(caches: list[Cache]) -> None:
    levels = [cache.frame.storageLevel for cache in caches]
    # Spark would plan a later one again at the end of each that is beneath it.
    for cache in reversed(caches):
        cache.frame.unpersist()
    for cache, level in zip(caches, levels, strict=True):
        cache.frame.persist(level)
        cache.read()


def with_sites(sites: Iterable[str]) -> list[Cache]:
    return [cache for cache in list(_caches) if not cache.uses.keys().isdisjoint(sites)]


def named(name: str) -> list[Cache]:
    """The caches that are known under this name. Each was read just now, if none was."""
    if all(cache.name != name for cache in list(_caches)):
        for cache in list(_caches):
            cache.read()
    if found := [cache for cache in list(_caches) if cache.name == name]:
        return found
    raise Error(
        "a function that uses an accumulator is in a cache that Parshall did not see being made, "
        "or that has ended; make it with DataFrame.cache in an attached session",
        "suite",
    )


def fill(uses: Uses, count: Callable[[str, Any], None]) -> None:
    """Fills the caches by jobs that do nothing else, and whose reports alone count.

    A task that fails sends no report, but the partition that it has cached stays, so its next
    attempt would not run the function either.
    """
    for use in sorted(_plans.each(uses), key=lambda use: -use.caches_above):
        if use.cache:
            kept = _stores.named(use.cache)
            kept.is_nested |= use.caches_above != 1
            with kept.filling:
                if not kept.is_filled:
                    _fill(use.cache, count)
                    kept.is_filled = True


def _fill(name: str, count: Callable[[str, Any], None]) -> None:
    cache = named(name)[0]
    try:
        count(name, cache.frame)
    except BaseException:
        # Spark drops the reports of the tasks that outlive a failed job, and keeps their rows.
        with contextlib.suppress(Exception):
            plan_again([cache])
        raise
