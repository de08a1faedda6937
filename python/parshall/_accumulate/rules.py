"""How an accumulator's values are kept within an attempt, joined, and made its value."""

import copy
import numbers
import pickle
from abc import ABC, abstractmethod
from array import array
from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce
from typing import Any

from parshall._base.errors import Error
from parshall._base.values import plain

Merge = Callable[[Any, Any], Any]

MOST_REPLAYED_BYTES = 256 << 20


class Rules(ABC):
    """The library calls these methods, and takes the locks.

    `state` has the `value`, the `last`, and the `last_whole`: the latest `last` of an action that
    ran the function on every row of its frame, or None.
    """

    def __init__(self, name: str, zero: Any) -> None:
        self.name = name
        self._zero = copy.deepcopy(zero)
        self.state: dict[str, Any] = {}
        self.reset()

    def zero(self) -> Any:
        return copy.deepcopy(self._zero)

    def reset(self) -> None:
        self.state.update(value=self.zero(), last=self.zero(), last_whole=None)

    def prepare(self, added: Any, is_whole: bool) -> Callable[[], None]:
        value = self.fold(self.state["value"], [added])
        return partial(self.state.update, value=value, **self.latest(self.alone(added), is_whole))

    def latest(self, last: Any, is_whole: bool) -> dict[str, Any]:
        return {"last": last, "last_whole": last} if is_whole else {"last": last}

    def alone(self, added: Any) -> Any:
        return self.fold(self._zero, [added])

    @abstractmethod
    def start(self) -> Any:
        """The partial of no adds."""

    @abstractmethod
    def add(self, added: Any, value: Any) -> Any: ...

    @abstractmethod
    def join(self, added: Any, more: Any) -> Any: ...

    @abstractmethod
    def fold(self, value: Any, partials: Iterable[Any]) -> Any:
        """The value with these added. It leaves them all as they are."""

    @abstractmethod
    def add_now(self, value: Any) -> None:
        """Outside any query."""


class Sum(Rules):
    def __init__(self, name: str, zero: Any) -> None:
        self.name = name
        super().__init__(name, self._number(zero))

    def _number(self, given: Any) -> Any:
        value = plain(given) if getattr(given, "ndim", 0) == 0 else given
        if not isinstance(value, numbers.Number):
            raise TypeError(
                f"the accumulator {self.name!r} sums numbers, not {given!r}; for any other type "
                "give it a merge"
            )
        return value

    def start(self) -> Any:
        return 0

    def add(self, added: Any, value: Any) -> Any:
        return added + self._number(value)

    def join(self, added: Any, more: Any) -> Any:
        return added + more

    def fold(self, value: Any, partials: Iterable[Any]) -> Any:
        return reduce(self.join, partials, value)

    def add_now(self, value: Any) -> None:
        self.state["value"] = self.add(self.state["value"], value)


class _Merged(Rules):
    def __init__(self, name: str, zero: Any, merge: Merge) -> None:
        super().__init__(name, zero)
        self._merge = merge

    def _checked(self, result: Any, function: str, before: Any) -> Any:
        if result is None and before is not None:
            raise TypeError(
                f"the {function} of the accumulator {self.name!r} returned None; it must return "
                "the new value, even if it changes the old one in place"
            )
        return result

    def merge(self, value: Any, added: Any) -> Any:
        return self._checked(self._merge(value, added), "merge", value)

    def add_now(self, value: Any) -> None:
        self.state["value"] = self.merge(self.state["value"], value)


class Combined(_Merged):
    def __init__(self, name: str, zero: Any, merge: Merge, combine: Merge) -> None:
        super().__init__(name, zero, merge)
        self._combine = combine
        if _differ(self.join(self.zero(), self.zero()), zero):
            raise ValueError(
                f"each partition of the accumulator {name!r} starts from its zero, so "
                "combine(zero, zero) must be zero"
            )

    def start(self) -> Any:
        return self.zero()

    def add(self, added: Any, value: Any) -> Any:
        return self.merge(added, value)

    def join(self, added: Any, more: Any) -> Any:
        return self._checked(self._combine(added, more), "combine", added)

    def fold(self, value: Any, partials: Iterable[Any]) -> Any:
        return reduce(self.join, map(copy.deepcopy, partials), copy.deepcopy(value))

    def alone(self, added: Any) -> Any:
        return added


def _differ(a: Any, b: Any) -> bool:
    """Whether two values differ. False if equality tells nothing, as for NaN or a plain object."""
    try:
        same = [a == b, b == copy.deepcopy(b)]
        equal, comparable = (bool(x.all() if hasattr(x, "all") else x) for x in same)
    except (TypeError, ValueError):
        return False
    return comparable and not equal


class Log:
    """Added values in order: each different one once, and four bytes for each add.

    A value that can change is pickled as it was when it was added.
    """

    def __init__(self) -> None:
        self.entries: dict[Any, int] = {}
        self.codes = array("I")
        self.entry_bytes = 0

    def add(self, value: Any) -> None:
        # Only these are equal just when they are the same: 1 == 1.0 == True.
        kind = type(value)
        if kind is not str and kind is not int and value is not None:
            value = _snapshot(value)
        self.codes.append(self._code(value))

    def extend(self, other: "Log") -> None:
        codes = [self._code(entry) for entry in other.entries]
        self.codes.extend(map(codes.__getitem__, other.codes))

    def _code(self, entry: Any) -> int:
        code = self.entries.get(entry)
        if code is None:
            code = self.entries[entry] = len(self.entries)
            self.entry_bytes += entry.__sizeof__() + 80
        return code

    def size(self) -> int:
        return self.entry_bytes + 4 * len(self.codes)

    def __iter__(self) -> Iterator[Any]:
        entries = list(self.entries)
        for code in self.codes:
            entry = entries[code]
            if type(entry) is bytes:
                yield pickle.loads(entry)
            else:
                yield copy.deepcopy(entry.value) if type(entry) is _Copy else entry


class _Copy:
    def __init__(self, value: Any) -> None:
        self.value = copy.deepcopy(value)


def _snapshot(value: Any) -> bytes | _Copy:
    try:
        return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    except (pickle.PicklingError, AttributeError, TypeError):
        return _Copy(value)  # Such as an instance of a local class.


class Replayed(_Merged):
    """`merge(value, added)` cannot join two partials, so the driver folds every add itself."""

    def start(self) -> Log:
        return Log()

    def add(self, added: Log, value: Any) -> Log:
        added.add(value)
        return self._within_limit(added)

    def join(self, added: Log, more: Log) -> Log:
        added.extend(more)
        return self._within_limit(added)

    def _within_limit(self, log: Log) -> Log:
        if log.size() > MOST_REPLAYED_BYTES:
            raise Error(
                f"one action added over {MOST_REPLAYED_BYTES >> 20} MB to the accumulator "
                f"{self.name!r}, which has to keep every value until the end; give it a "
                "combine(a, b) that joins two partial values",
                "suite",
            )
        return log

    def fold(self, value: Any, partials: Iterable[Log]) -> Any:
        value = copy.deepcopy(value)
        for added in partials:
            for item in self._within_limit(added):
                value = self.merge(value, item)
        return value


def rules_for(name: str, zero: Any, merge: Merge | None, combine: Merge | None) -> Rules:
    if not all(function is None or callable(function) for function in (merge, combine)):
        raise TypeError("merge and combine are functions of two values")
    if merge is None and combine is not None:
        raise TypeError("combine needs a merge")
    if merge is None:
        return Sum(name, zero)
    return Replayed(name, zero, merge) if combine is None else Combined(name, zero, merge, combine)
