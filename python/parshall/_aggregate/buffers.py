"""A Python aggregator's buffers, one for each group. The library finds the groups."""

from __future__ import annotations

import copy
import dataclasses
import sys
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from decimal import Decimal
from itertools import islice, repeat
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from parshall import _core
from parshall._arrow.from_python import array_of
from parshall._arrow.row import Row, row_class
from parshall._arrow.to_python import names_of, tuples_of, values_of, with_nulls
from parshall._arrow.types import arrow_type
from parshall._base.errors import Error

if TYPE_CHECKING:
    from .aggregator import Aggregator

Restore = Callable[[Any], Any]

_CACHED_GROUPS = 20_000
_IMMUTABLE = (type(None), int, float, str, bytes, Decimal, date, timedelta)
# Stands for a zero that has not been made, so that FINAL need not merge into one.
_UNSET: Any = object()


class BufferForm:
    """How an aggregator's buffers are made, and how they become Arrow data and come back."""

    def __init__(self, aggregator: Aggregator) -> None:
        self.aggregator = aggregator
        self.type = arrow_type(aggregator.bufferSchema)
        self.result_type = arrow_type(aggregator.outputType)
        _refuse_repeated_names(self.type, f"the bufferSchema of {type(aggregator).__name__}")
        self._zero = aggregator.zero()
        parts = list(_mutable_parts(self._zero))
        self._is_constant = not parts
        # zero() may hand out one list again and again, which two groups must not both change.
        again = {id(part): part for part in _mutable_parts(aggregator.zero())}
        self._is_fresh = all(
            isinstance(part, list | dict | set) and id(part) not in again for part in parts
        )
        self._restore = _restorer(self._zero, self.type)

    def zeros(self, count: int) -> Iterable[Any]:
        if self._is_constant:
            return repeat(self._zero, count)
        if self._is_fresh:
            return [self.aggregator.zero() for _ in range(count)]
        return [copy.deepcopy(self._zero) for _ in range(count)]

    def save(self, buffers: Sequence[Any]) -> pa.Array:
        array = array_of(buffers, self.type, "buffer")
        if array.null_count:
            self.refuse_none([None])
        return array

    def load(self, array: pa.Array) -> Iterable[Any]:
        is_struct = pa.types.is_struct(self.type)
        values = with_nulls(array, tuples_of(array)) if is_struct else values_of(array)
        return values if self._restore is None else map(self._restore, values)

    def finish(self, buffers: Iterable[Any]) -> pa.Array:
        finish = self.aggregator.finish
        return array_of([finish(buffer) for buffer in buffers], self.result_type, "result")

    def refuse_none(self, buffers: Iterable[Any]) -> None:
        if self._zero is not None and any(buffer is None for buffer in buffers):
            raise Error(
                "a buffer is None: reduce and merge return the buffer, even if they change it in "
                "place",
                "data",
            )


def _refuse_repeated_names(of: pa.DataType, place: str) -> None:
    fields = [of.field(i) for i in range(of.num_fields)]
    for name, count in Counter(field.name for field in fields).items():
        if count > 1:
            raise Error(f"{place} has {count} fields named {name!r}; give each its own", "suite")
    for field in fields:
        _refuse_repeated_names(field.type, place)


def _mutable_parts(value: Any) -> Iterator[Any]:
    if not isinstance(value, (*_IMMUTABLE, tuple, frozenset)):
        yield value
    if isinstance(value, tuple | list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _mutable_parts(part)


def _restorer(like: Any, of: pa.DataType) -> Restore | None:
    """Gives a loaded value the classes of the zero's, so that merge gets a set if zero has one."""
    restore: Restore | None = None
    kind = type(like)
    if pa.types.is_struct(of):
        # A zero of None shows no class, and a Row can be read as most of them are.
        restore = row_class(names_of(of)) if like is None else _struct_restorer(like, of)
    elif isinstance(like, defaultdict):
        restore = lambda value: kind(like.default_factory, value)  # noqa: E731
    elif isinstance(like, deque):
        restore = lambda value: kind(value, like.maxlen)  # noqa: E731
    elif isinstance(like, set | frozenset | tuple | bytearray | dict) and kind is not dict:
        restore = kind
    elif kind.__module__ == "numpy" and like.ndim == 1:
        restore = lambda value: sys.modules["numpy"].array(value, like.dtype)  # noqa: E731
    if restore is None:
        return None
    return lambda value: None if value is None else restore(value)


def _struct_restorer(like: Any, of: pa.StructType) -> Restore | None:
    names = names_of(of)
    kind = type(like)
    own_names = getattr(like, "__fields__", None) or getattr(like, "_fields", None)
    build: Restore
    if dataclasses.is_dataclass(like) or (own_names and sorted(own_names) == sorted(names)):
        members = [getattr(like, name, None) for name in names]
        if isinstance(like, Row) or hasattr(like, "__fields__"):
            build = row_class(names)
        else:
            build = lambda values: kind(**dict(zip(names, values, strict=True)))  # noqa: E731
    elif isinstance(like, Mapping):
        members = [like.get(name) for name in names]
        build = lambda values: dict(zip(names, values, strict=True))  # noqa: E731
    elif kind.__module__ == "numpy":
        return lambda values: sys.modules["numpy"].array(values, like.dtype)
    else:
        members = list(like) if isinstance(like, tuple | list) else []
        build = getattr(kind, "_make", list if kind is list else tuple)
    inner = [_restorer(member, field.type) for member, field in zip(members, of, strict=False)]
    if not any(inner):
        return None if build is tuple else build
    return lambda values: build(
        [value if fix is None else fix(value) for fix, value in zip(inner, values, strict=True)]
    )


def _size(value: Any, depth: int = 4) -> int:
    """A few elements stand for all."""
    size = sys.getsizeof(value)
    if depth and dataclasses.is_dataclass(value):
        return size + _size([getattr(value, f.name) for f in dataclasses.fields(value)], depth)
    if depth and isinstance(value, tuple | list | set | frozenset | dict | deque) and value:
        sample = list(islice(value.items() if isinstance(value, dict) else value, 8))
        size += sum(_size(part, depth - 1) for part in sample) * len(value) // len(sample)
    return size


class Buffers:
    """The buffers of all groups. Each method is first told how many groups there now are."""

    def __init__(self, form: BufferForm, names: list[str]) -> None:
        self._form = form
        self._row = row_class(tuple(names)) if any(names) else None
        self._buffers: list[Any] = []
        self._has_unset = False

    def _fill(self, groups: int) -> list[Any]:
        buffers = self._buffers
        if self._has_unset:
            unset = [group for group, buffer in enumerate(buffers) if buffer is _UNSET]
            for group, zero in zip(unset, self._form.zeros(len(unset)), strict=True):
                buffers[group] = zero
            self._has_unset = False
        buffers.extend(self._form.zeros(groups - len(buffers)))
        return buffers

    def reduce(self, groups: int, arrays: list[pa.Array], group_ids: bytes) -> None:
        buffers = self._fill(groups)
        reduce = self._form.aggregator.reduce
        rows: Iterable[Any] = zip(*map(values_of, arrays), strict=True)
        if self._row:
            rows = map(self._row, rows)
        try:
            if groups > _CACHED_GROUPS:
                _core.reduce_rows(reduce, buffers, group_ids, rows)
            else:  # Python calls its own functions more cheaply than C++ can.
                for group, values in zip(memoryview(group_ids).cast("I"), rows, strict=True):
                    buffers[group] = reduce(buffers[group], values)
        except (TypeError, AttributeError):
            self._form.refuse_none(buffers)
            raise

    def reduce_runs(
        self, groups: int, arrays: list[pa.Array], group_ids: bytes, ends: bytes
    ) -> None:
        buffers = self._fill(groups)
        reduce_batch = self._form.aggregator.reduce_batch
        row = self._row or tuple
        start = 0
        ids = memoryview(group_ids).cast("I")
        for group, end in zip(ids, memoryview(ends).cast("I"), strict=True):
            run = row([array.slice(start, end - start) for array in arrays])
            buffers[group] = reduce_batch(buffers[group], run)
            start = end
        self._form.refuse_none(buffers[group] for group in ids)

    def merge(self, groups: int, saved: pa.Array, group_ids: bytes) -> None:
        buffers = self._buffers
        buffers.extend(repeat(_UNSET, groups - len(buffers)))
        self._has_unset = True
        merge = self._form.aggregator.merge
        for group, other in zip(
            memoryview(group_ids).cast("I"), self._form.load(saved), strict=True
        ):
            known = buffers[group]
            if known is not _UNSET:
                other = merge(known, other)
                if other is None:
                    self._form.refuse_none([other])
            buffers[group] = other

    def save(self, groups: int, first: int, count: int) -> pa.Array:
        return self._form.save(self._fill(groups)[first : first + count])

    def finish(self, groups: int, first: int, count: int) -> pa.Array:
        return self._form.finish(self._fill(groups)[first : first + count])

    def memory(self, groups: int) -> int:
        sample = self._buffers[:: len(self._buffers) // 16 + 1]
        return groups * (8 + sum(map(_size, sample)) // max(len(sample), 1))
