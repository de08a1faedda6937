"""Accumulators on the driver: their values, and what may still be taken back from them."""

import copy
import threading
import uuid
import weakref
from collections.abc import Callable, Container, Hashable, Iterable
from functools import partial, reduce
from typing import Any

from parshall._accumulate.accumulator import Accumulator, PartitionKeyedAccumulator
from parshall._accumulate.rules import Merge, Rules
from parshall._base.errors import Error
from parshall.spark.compat import _private, _requests
from . import _batches

# Held to change any value, so that an action changes all of its accumulators or none.
LOCK = threading.RLock()

# Each function publishes the batches that a stream has committed.
streams: list[Callable[[], None]] = []

_NO_EMBEDDED_SESSION = 1 << 63

LOST = (
    "another request of this Spark Connect session was cut off, and may have been carrying some of "
    "what an action added"
)


def _catch_up() -> None:
    for publish_committed in list(streams):
        publish_committed()


class SparkAccumulator(Accumulator):
    def __init__(
        self, spark: Any, name: str, zero: Any, merge: Merge | None, combine: Merge | None
    ) -> None:
        super().__init__(_NO_EMBEDDED_SESSION, name, zero, merge, combine)
        del self.add
        self._spark = spark
        self._session = _batches.owner(_private.session_key(spark))
        # A merge cannot be undone, so partials that may yet be replaced are kept beside the value.
        self._held: dict[Hashable, Any] = {}
        self._set_by: dict[str, Hashable | None] = {}  # The holders behind `last` and `last_whole`.
        self._has_lost_reports = False

    def add(self, value: Any = 1) -> None:
        batch = _batches.current()
        with LOCK:
            if batch is None:
                self._rules.add_now(value)
            else:
                added = self._held[batch] if batch in self._held else self._rules.start()
                self._held[batch] = self._rules.add(added, value)
                batch.releases[self] = partial(self._release, batch)

    @property
    def value(self) -> Any:
        self._before_reading()
        with LOCK:
            value = self._rules.state["value"]
            return self._rules.fold(value, self._held.values()) if self._held else value

    @property
    def last(self) -> Any:
        self._before_reading()
        with LOCK:
            return self._rules.state["last"]

    def reset(self) -> None:
        _catch_up()
        _requests.wait_for_reports(self._session)
        with LOCK:
            self._held.clear()
            self._has_lost_reports = False
            self._rules.reset()

    def _before_reading(self) -> None:
        active = _private.active_session_key(self._spark)
        if active is not None and _batches.owner(active) != self._session:
            raise Error(
                f"the accumulator {self.name!r} was read while another SparkSession is active, and "
                "it counts only the queries of the session that made it",
                "suite",
            )
        _catch_up()
        _requests.wait_for_reports(self._session)
        if self._has_lost_reports:
            raise Error(f"the accumulator {self.name!r} has no value until reset: {LOST}", "io")

    def _release(self, holder: Hashable, keep: bool) -> None:
        with LOCK:
            if holder in self._held:
                added = self._held.pop(holder)
                if keep:
                    self._rules.state["value"] = self._rules.fold(
                        self._rules.state["value"], [added]
                    )


Shared = SparkAccumulator | PartitionKeyedAccumulator[Any]

_keys: weakref.WeakKeyDictionary[Shared, str] = weakref.WeakKeyDictionary()
_by_key: weakref.WeakValueDictionary[str, Shared] = weakref.WeakValueDictionary()
_shipped = threading.Event()


def any_shipped() -> bool:
    """True for good once one has, as a frame may outlive its accumulators and still run."""
    return _shipped.is_set()


def ship(accumulator: Shared) -> tuple[str, Rules | str]:
    """The accumulator's key, and what a worker needs in order to stand in for it."""
    with LOCK:
        key = _keys.setdefault(accumulator, uuid.uuid4().hex[:12])
        _by_key[key] = accumulator
    _shipped.set()
    if isinstance(accumulator, PartitionKeyedAccumulator):
        accumulator._before_reading = _catch_up
        return key, accumulator._name
    rules = copy.copy(accumulator._rules)
    rules.state = {}
    return key, rules


def _made_by_a_session(keys: Iterable[str]) -> list[SparkAccumulator]:
    return [one for one in map(_by_key.get, keys) if isinstance(one, SparkAccumulator)]


def any_keyed(keys: Iterable[str]) -> bool:
    return any(isinstance(_by_key.get(key), PartitionKeyedAccumulator) for key in keys)


def require_session(keys: Iterable[str], session: str) -> None:
    for accumulator in _made_by_a_session(keys):
        if accumulator._session != session:
            raise Error(
                f"the accumulator {accumulator.name!r} belongs to another session than this query, "
                "and each session counts only its own; make it with this query's session",
                "suite",
            )


def invalidate(keys: Iterable[str]) -> None:
    for accumulator in _made_by_a_session(keys):
        accumulator._has_lost_reports = True


def publish(
    partials: dict[str, list[Any]], holder: Hashable | None = None, in_part: Container[str] = ()
) -> None:
    """Adds an action's partials. Those of a `holder` replace its earlier ones, until `release`.

    The accumulators `in_part` have a function that did not see all of its frame's rows.
    """
    with LOCK:
        changes = [
            _prepare(accumulator, added, holder, key not in in_part)
            for key, added in partials.items()
            if (accumulator := _by_key.get(key)) is not None
        ]
        for change in changes:
            change()


def _prepare(
    accumulator: Shared, partials: list[Any], holder: Hashable | None, is_whole: bool
) -> Callable[[], None]:
    if isinstance(accumulator, PartitionKeyedAccumulator):
        written = accumulator.copy_and_reset()
        for values in partials:
            for pair in values.items():
                written.add(pair)
        return lambda: accumulator.merge(written)
    rules = accumulator._rules
    added = reduce(rules.join, partials, rules.start())
    set_by = accumulator._set_by
    if holder is None:
        add = rules.prepare(added, is_whole)

        def add_for_good() -> None:
            add()
            set_by.update(dict.fromkeys(rules.latest(None, is_whole)))

        return add_for_good
    latest = rules.latest(rules.fold(rules.zero(), [added]), is_whole)

    def hold() -> None:
        # An action publishes again when reports come late, and another may have ended since.
        if holder not in accumulator._held or set_by.get("last") == holder:
            set_by.update(dict.fromkeys(latest, holder))
        accumulator._held[holder] = added
        rules.state.update({name: latest[name] for name in latest if set_by.get(name) == holder})

    return hold


def release(holder: Hashable, keep: bool) -> None:
    """Makes what a holder has published final, or takes it back."""
    with LOCK:
        for accumulator in _made_by_a_session(list(_by_key)):
            accumulator._release(holder, keep)
