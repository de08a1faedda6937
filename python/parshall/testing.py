"""Helps to test one's own aggregators."""

import copy
import math
import random
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import Any

import pyarrow as pa

from ._aggregate.aggregator import (
    Aggregator,
    Compiled,
    UserDefinedAggregate,
    defines,
    form_of,
    is_aggregator,
)
from ._arrow.row import row_class
from ._arrow.to_python import values_of
from ._frame.session import Session

__all__ = ["check_aggregator"]

_Rows = Sequence[tuple[Any, ...]]


def __dir__() -> list[str]:
    return __all__


def check_aggregator(
    aggregator: Aggregator | UserDefinedAggregate,
    rows: Iterable[Any],
    *,
    trials: int = 100,
    seed: int = 0,
    rel_tol: float = 1e-9,
) -> None:
    """Raises an AssertionError that names the law, if random splits and orders of `rows` break one.

    A row is a tuple of arguments, a dict of named ones, or the only argument. Results are compared,
    not buffers, with `rel_tol` for floats. Buffers pass through Arrow, as they do in a query.
    """
    every = [_arguments(row) for row in rows]
    if not every or trials < 1:
        raise ValueError("the laws cannot be tried without rows and trials")
    origin = aggregator._origin if isinstance(aggregator, UserDefinedAggregate) else aggregator
    compiled = origin if isinstance(origin, Compiled) else None
    origin = compiled.aggregator if compiled else origin
    if not is_aggregator(origin):
        raise TypeError(f"expected an instance of a Python Aggregator, not {origin!r}")
    laws = _Laws(origin, compiled, every, rel_tol)
    chance = random.Random(seed)
    samples = []
    for trial in range(trials):
        # Small samples come first, so that a failure is easy to read.
        size = min(len(every), 3 + trial) if trial < trials // 2 else len(every)
        sample = chance.sample(every, size)
        first, second = sorted(chance.randint(0, size) for _ in range(2))
        samples.append((sample[:first], sample[first:second], sample[second:]))
    # The more basic law is tried on every sample first, as breaking it breaks the others too.
    for law in (
        laws.identity,
        laws.commutativity,
        laws.associativity,
        laws.splitting,
        laws.batches,
        laws.compiling,
    ):
        for parts in samples:
            law(*parts)


def _arguments(row: Any) -> tuple[Any, ...]:
    if isinstance(row, Mapping):
        return row_class(tuple(row))(row.values())
    return row if isinstance(row, tuple) else (row,)


class _Laws:
    def __init__(
        self, aggregator: Aggregator, compiled: Compiled | None, rows: _Rows, tolerance: float
    ) -> None:
        self._form = form_of(aggregator)
        self._native = UserDefinedAggregate("native", compiled) if compiled else None
        needs_arrays = compiled or defines(aggregator, "reduce_batch")
        columns = zip(*rows, strict=True) if needs_arrays else ()
        self._types = [pa.array(column).type for column in columns]
        self._aggregator = aggregator
        self._tolerance = tolerance

    def identity(self, a: _Rows, b: _Rows, c: _Rows) -> None:
        law = "the identity law: merging with zero() must change nothing"
        rows = [*a, *b]
        for merged in (
            self._merge(self._of([]), self._of(rows)),
            self._merge(self._of(rows), self._of([])),
        ):
            self._require(law, merged, self._of(rows), rows)

    def commutativity(self, a: _Rows, b: _Rows, c: _Rows) -> None:
        law = "the commutative law: merge(a, b) must equal merge(b, a)"
        forth, back = self._merge(self._of(a), self._of(c)), self._merge(self._of(c), self._of(a))
        self._require(law, forth, back, a, c)

    def associativity(self, a: _Rows, b: _Rows, c: _Rows) -> None:
        law = "the associative law: merge(merge(a, b), c) must equal merge(a, merge(b, c))"
        left = self._merge(self._merge(self._of(a), self._of(b)), self._of(c))
        right = self._merge(self._of(a), self._merge(self._of(b), self._of(c)))
        self._require(law, left, right, a, b, c)

    def splitting(self, a: _Rows, b: _Rows, c: _Rows) -> None:
        rows = [*a, *b, *c]
        law = "the merge law: merged parts must equal the whole"
        self._require(law, reduce(self._merge, map(self._of, (a, b, c))), self._of(rows), a, b, c)
        law = "the order law: the order of the rows must not matter"
        self._require(law, self._of(rows[::-1]), self._of(rows), rows)

    def batches(self, a: _Rows, b: _Rows, c: _Rows) -> None:
        if defines(self._aggregator, "reduce_batch"):
            law = "the batch law: reduce_batch must equal reduce, however the rows are batched"
            self._require(law, self._of_batches([a, b, c]), self._of([*a, *b, *c]), a, b, c)

    def compiling(self, a: _Rows, b: _Rows, c: _Rows) -> None:
        if self._native is None:
            return
        rows = [*a, *b, *c]
        columns = {f"c{number}": array for number, array in enumerate(self._arrays(rows))}
        labels = getattr(rows[0], "__fields__", None)
        named = dict(zip(labels, columns, strict=True)) if labels else {}
        call = self._native(**named) if named else self._native(*columns)
        frame = Session(threads=1).from_arrow(pa.table(columns), partitions=2)
        (native,) = values_of(frame.agg(call).toArrow().column(0).combine_chunks())
        law = "the compiled law: the native loops must equal the interpreter"
        self._require_same(law, native, self._result(self._of(rows)), rows)

    def _arrays(self, rows: _Rows) -> list[pa.Array]:
        columns = zip(zip(*rows, strict=True), self._types, strict=True)
        return [pa.array(values, of) for values, of in columns]

    def _of(self, rows: _Rows) -> Any:
        if not defines(self._aggregator, "reduce"):
            return self._of_batches([rows])
        (zero,) = self._form.zeros(1)
        return self._stored(reduce(self._aggregator.reduce, copy.deepcopy(rows), zero))

    def _of_batches(self, batches: Sequence[_Rows]) -> Any:
        (buffer,) = self._form.zeros(1)
        for rows in filter(None, batches):
            buffer = self._aggregator.reduce_batch(buffer, type(rows[0])(self._arrays(rows)))
        return self._stored(buffer)

    def _merge(self, a: Any, b: Any) -> Any:
        return self._stored(self._aggregator.merge(a, b))

    def _stored(self, buffer: Any) -> Any:
        (loaded,) = self._form.load(self._form.save([buffer]))
        return loaded

    def _result(self, buffer: Any) -> Any:
        return values_of(self._form.finish([buffer]))[0]

    def _require(self, law: str, one: Any, other: Any, *parts: _Rows) -> None:
        self._require_same(law, self._result(one), self._result(other), *parts)

    def _require_same(self, law: str, x: Any, y: Any, *parts: _Rows) -> None:
        if not self._same(x, y):
            raise AssertionError(
                f"{type(self._aggregator).__name__} breaks {law}, but the results are "
                f"{reprlib.repr(x)} and {reprlib.repr(y)} for the rows "
                + ", ".join(map(reprlib.repr, parts))
            )

    def _same(self, x: Any, y: Any) -> bool:
        if isinstance(x, float) and isinstance(y, float):
            close = math.isclose(x, y, rel_tol=self._tolerance, abs_tol=self._tolerance**1.5)
            return close or (math.isnan(x) and math.isnan(y))
        if isinstance(x, dict) and isinstance(y, dict):
            return x.keys() == y.keys() and all(self._same(x[key], y[key]) for key in x)
        if isinstance(x, list | tuple) and isinstance(y, list | tuple):
            return len(x) == len(y) and all(map(self._same, x, y))
        return bool(x == y)
