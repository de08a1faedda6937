"""Python's own functions, written in the Python that can be translated. They are never run.

A `raise` only gives up, so the interpreter raises whatever is right.
"""

import math
from collections.abc import Iterator
from typing import Any


def reduce(aggregator: Any, buffer: Any, values: Any) -> Any:
    return aggregator.reduce(buffer, values)


def merge(aggregator: Any, a: Any, b: Any) -> Any:
    return aggregator.merge(a, b)


def is_float(number: Any) -> bool:
    """The translator knows this one."""
    return isinstance(number, float)


def listed(items: Any = ()) -> list[Any]:
    found = []
    for item in items:
        found.append(item)
    return found


def counted(start: int, stop: int, step: int) -> Iterator[int]:
    while start < stop if step > 0 else start > stop:
        yield start
        start += step


def in_range(start: int, stop: int, step: int, wanted: Any) -> bool:
    if wanted is None or not (start <= wanted < stop if step > 0 else stop < wanted <= start):
        return False
    whole = int(wanted)
    return bool(whole == wanted and whole % step == start % step)


def unpacked(items: Any, count: int) -> list[Any]:
    found = listed(items)
    if len(found) != count:
        raise ValueError
    return found


def power(base: Any, exponent: Any) -> Any:
    if is_float(base) or is_float(exponent) or exponent < 0:
        return math.pow(base, exponent)
    result = 1
    base = +base
    while True:
        if exponent & 1:
            result *= base
        exponent >>= 1
        if not exponent:
            return result
        base *= base


def compared(compare: Any, a: Any, b: Any) -> Any:
    """Compares two tuples or two lists."""
    for x, y in _zip(a, b):
        if not _same(x, y):
            return compare(x, y)
    return compare(len(a), len(b))


def contains(items: Any, wanted: Any) -> bool:
    for item in items:  # noqa: SIM110
        if _same(item, wanted):
            return True
    return False


def _same(x: Any, y: Any) -> Any:
    # Inside a container, a NaN equals itself only if it is the same object.
    if x != x and y != y:
        raise ValueError
    return x == y


def extend(items: list[Any], more: Any) -> list[Any]:
    for item in listed(more):
        items.append(item)
    return items


def _extend(items: list[Any], more: Any, /) -> None:
    extend(items, more)


def _update(entries: Any, more: Any, /) -> None:
    for key, value in more.items():
        entries[key] = value


def values_in(entries: Any) -> Iterator[Any]:
    for key in entries:
        yield entries[key]


def items_in(entries: Any) -> Iterator[Any]:
    for key in entries:
        yield key, entries[key]


def _get(entries: Any, key: Any, default: Any = None, /) -> Any:
    return entries[key] if key in entries else default  # noqa: SIM401


def _tuple(items: Any = (), /) -> tuple[Any, ...]:
    found: tuple[Any, ...] = ()
    for item in items:
        found += (item,)
    return found


def _sum(items: Any, /, start: Any = 0) -> Any:
    for item in items:
        start = start + item
    return start


def _any(items: Any, /) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


def _all(items: Any, /) -> bool:
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


def _min(*args: Any, key: Any = None) -> Any:
    return _best(args, key, False)


def _max(*args: Any, key: Any = None) -> Any:
    return _best(args, key, True)


def _best(args: tuple[Any, ...], key: Any, is_max: bool) -> Any:
    best: tuple[Any, ...] = ()
    for item in args[0] if len(args) == 1 else args:
        rank = item if key is None else key(item)
        if not best or (rank > best[1] if is_max else rank < best[1]):
            best = (item, rank)
    return best[0]


def _enumerate(iterable: Any, start: int = 0) -> Iterator[Any]:
    return _zip(counted(start | 0, 2**63 - 1, 1), iterable)


def _zip(*iterables: Any, strict: bool = False) -> Iterator[Any]:
    cursors: tuple[Any, ...] = ()
    for iterable in iterables:
        cursors += (iter(iterable),)
    return _zipped(cursors, strict)


def _zipped(cursors: tuple[Any, ...], strict: bool) -> Iterator[Any]:
    while cursors:
        row: tuple[Any, ...] = ()
        for cursor in cursors:
            for item in cursor:
                row += (item,)
                break
            else:
                if not strict:
                    return
        if not row:
            return
        if len(row) < len(cursors):
            raise ValueError
        yield row


def _divmod(a: Any, b: Any, /) -> tuple[Any, Any]:
    return a // b, a % b


def _pow(base: Any, exp: Any) -> Any:
    return base**exp


def logarithm(x: Any, base: Any, /) -> float:
    return math.log(x) / math.log(base)


FUNCTIONS: dict[Any, Any] = {
    all: _all,
    any: _any,
    divmod: _divmod,
    enumerate: _enumerate,
    list: listed,
    max: _max,
    min: _min,
    pow: _pow,
    sum: _sum,
    tuple: _tuple,
    zip: _zip,
    list.extend: _extend,
    dict.get: _get,
    dict.update: _update,
}
