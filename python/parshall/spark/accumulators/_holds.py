"""Makes a plan with a hazard exact, by caching the function's frame while the action lasts.

The function then counts in the one job that fills that cache, whatever the plan does above it.
"""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from parshall.spark.compat import _private, _settings
from . import _caches, _plans, _stores, _views
from ._caches import Cache
from ._plans import Use, Uses

_NAME_IT_FIRST = (
    "give its result a name in a frame of its own first, with withColumn or a query that does "
    "nothing else, and use that frame or a view of it"
)
_CHECKPOINT_IT = "take a localCheckpoint() of its frame first"


@dataclass(frozen=True)
class Query:
    spark: Any
    read: Callable[[], Uses]
    frames: Callable[[], Iterable[Any]] = tuple  # The frames whose plans have the query's marks.


class _Hold(NamedTuple):
    cache: Cache
    is_own: bool  # The frame is a part of the query's own, and not of a view's.


@dataclass(eq=False)
class _Turn:
    sites: set[str]
    holds: bool


_changed = threading.Condition()
_turns: set[_Turn] = set()
_holds_ended = 0


def hazardous(uses: Uses) -> list[Use]:
    def is_settled(use: Use) -> bool:
        if not use.hazard or _stores.is_filled(use.cache):
            return True
        caches = _caches.named(use.cache) if use.cache and not use.inner_hazard else []
        return any(cache.mark == use.frame for cache in caches)

    return [use for use in _plans.each(uses) if not is_settled(use)]


@contextmanager
def exact(query: Query, fill: Callable[[Uses, list[Cache]], None]) -> Iterator[Uses]:
    """The uses, with no hazard left. `fill` is also given the user's caches around a hold."""
    with ExitStack() as stack:
        uses = stack.enter_context(_in_turn(query))
        _views.require_current(uses)
        if any(use.path.is_joined for use in _plans.each(uses)):
            stack.enter_context(_settings.finishing_stages(query.spark))
        if any(_plans.calls(uses)):
            stack.enter_context(_settings.keeping_calls_in_place(query.spark))
            uses = query.read()
        if hazardous(uses):
            stack.enter_context(_settings.reading_whole_caches(query.spark))
        holds = stack.enter_context(ExitStack())
        names_files = any(use.path.names_files for use in _plans.each(uses))
        held: dict[str, _Hold] = {}
        planned_again: dict[Cache, None] = {}
        while unsafe := hazardous(uses):
            # Once a frame is cached, the frames inside it may have no hazard left.
            use = min(unsafe, key=lambda use: (not use.inner_hazard, use.depth))
            if use.inner_hazard or not use.frame:
                raise _plans.refusal(str(use.hazard), _NAME_IT_FIRST)
            own = _private.part_marked(query.frames(), use.frame)
            frame = _views.frame_marked(query.spark, use.frame) if own is None else own
            if frame is None or use.frame in held:
                raise _plans.refusal(str(use.hazard), _CHECKPOINT_IT)
            if _caches.is_cached(frame):
                cache = _users_cache(frame, use.frame)
            else:
                around = _unfilled_around(use.frame, uses)
                cache = _caches.note(frame.persist(), use.frame)
                holds.callback(_release, cache)
                _caches.plan_again(around)
                planned_again |= dict.fromkeys(around)
            held[use.frame] = _Hold(cache, is_own=own is not None)
            uses = _with_misses_dropped(query.read(), held)
        fill(uses, [cache for cache in planned_again if cache.mark is None])
        if names_files:
            holds.close()  # The count is taken, and the function runs again for its results.
        yield uses


@contextmanager
def _in_turn(query: Query) -> Iterator[Uses]:
    """Another thread's action would find a held frame cached, and count nothing."""
    global _holds_ended
    while True:
        holds_ended, uses = _holds_ended, query.read()
        turn = _Turn(set(uses), any(use.hazard for use in _plans.each(uses)))
        with _changed:
            while any(o.sites & turn.sites and (o.holds or turn.holds) for o in _turns):
                _changed.wait()
            if holds_ended == _holds_ended or not uses:
                _turns.add(turn)
                break
    try:
        yield uses
    finally:
        with _changed:
            _turns.remove(turn)
            _holds_ended += turn.holds
            _changed.notify_all()


def _with_misses_dropped(uses: Uses, held: dict[str, _Hold]) -> Uses:
    """Spark may not match each occurrence of a frame with its cache, as on Connect when it has a
    WITH clause. The function then runs again there, which does not count.

    A view's frame must match somewhere, as what it reads may have been replaced since.
    """
    for mark, (cache, is_own) in held.items():
        for site, cached in cache.uses.items():
            its = uses.get(site, [])
            kept = [use for use in its if use.store or use.frame != mark]
            if len(kept) < len(its) and (is_own or any(use.cache in cache.stores for use in kept)):
                uses[site] = [*kept, *cached]
    return uses


def _unfilled_around(mark: str, uses: Uses) -> list[Cache]:
    """A cache is planned when it is made, and so would not see a later one beneath it."""
    inside = [use for use in _plans.each(uses) if use.frame == mark]
    names = {use.cache for use in inside if use.cache and not _stores.is_filled(use.cache)}
    caches = _caches.with_sites(uses) if names else []
    for cache in caches:
        cache.read()
    return [cache for cache in caches if cache.stores & names]


def _users_cache(frame: Any, mark: str) -> Cache:
    """The user has cached this very frame, which serves as well."""
    found = Cache(frame)
    found.read()
    for cache in _caches.named(found.name) if found.name else []:
        cache.mark = mark
    return found


def _release(held: Cache) -> None:
    """Spark then plans again each cache above it that has lost a partition, which has counted."""
    others = [cache for cache in _caches.with_sites(held.uses) if cache is not held]
    before = {cache: {name: _stores.named(name) for name in cache.stores} for cache in others}
    with suppress(Exception):  # If the session is gone, so is the cache.
        _caches.end(held.frame, held.frame.unpersist)
    for cache, stores in before.items():
        if all(store.is_filled for store in stores.values()):
            cache.read()
            if cache.name and cache.name not in stores:
                _stores.carry_on(list(stores.values()), cache.name)
