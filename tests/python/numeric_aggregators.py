"""Aggregators that can be compiled, each written in another style."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import parshall


class Moments(NamedTuple):
    n: int = 0
    mean: float = 0.0
    squares: float = 0.0


class Variance(parshall.Aggregator):
    bufferSchema = "n long, mean double, squares double"
    outputType = "double"

    def zero(self):
        return Moments()

    def reduce(self, buffer, values):
        (value,) = values
        return buffer if value is None else self.merge(buffer, Moments(1, mean=value))

    def merge(self, a, b):
        if not (n := a.n + b.n):
            return a
        gap = b.mean - a.mean
        squares = a.squares + b.squares + gap**2 * a.n * b.n / n
        return a._replace(n=n, mean=a.mean + gap * b.n / n, squares=squares)

    def finish(self, buffer):
        return buffer.squares / buffer.n if buffer.n else None


class Greatest(parshall.Aggregator):
    """A buffer with no fields, which may be None."""

    bufferSchema = outputType = "double"

    def zero(self):
        return None

    def reduce(self, buffer, values):
        return self.merge(buffer, values[0])

    @staticmethod
    def merge(a, b):
        return b if a is None else a if b is None else max(a, b)

    def finish(self, buffer):
        return buffer


class Best(parshall.Aggregator):
    """The second argument of the row with the greatest first. The whole buffer may be None."""

    bufferSchema = "score double, item long"
    outputType = "long"

    def zero(self):
        return None

    def reduce(self, buffer, values):
        return buffer if None in values else self.merge(buffer, values)

    def merge(self, a, b):
        if a is None or b is None:
            return a or b
        return max(a, b)

    def finish(self, buffer):
        return buffer and buffer[1]


@dataclass
class Span:
    low: float | None = None
    high: float | None = None
    has_nulls: bool = False

    def widen(self, value):
        if value is not None:
            self.low = value if self.low is None else min(self.low, value)
            self.high = value if self.high is None else max(self.high, value)


class Extent(parshall.Aggregator):
    bufferSchema = "has_nulls boolean, low double, high double"
    outputType = "struct<low: double, high: double, has_nulls: boolean>"

    def zero(self):
        return Span()

    def reduce(self, buffer, values):
        for value in values:
            buffer.widen(value)
        buffer.has_nulls |= any(value is None for value in values)
        return buffer

    def merge(self, a, b):
        both = Span(a.low, a.high, has_nulls=a.has_nulls or b.has_nulls)
        both.widen(b.low)
        both.widen(b.high)
        return both

    def finish(self, buffer):
        return buffer


class Histogram(parshall.Aggregator):
    outputType = "array<int>"

    def __init__(self, edges):
        self.edges = edges

    @property
    def bins(self):
        return len(self.edges) + 1

    @property
    def bufferSchema(self):
        return ", ".join(f"bin{number} int" for number in range(self.bins))

    def zero(self):
        return [0] * self.bins

    def reduce(self, buffer, values):
        if values[0] is not None:
            buffer[sum(values[0] >= edge for edge in self.edges)] += 1
        return buffer

    def merge(self, a, b):
        return [x + y for x, y in zip(a, b, strict=True)]

    def finish(self, buffer):
        return buffer


class WeightedLog(parshall.Aggregator):
    """Its second argument is named."""

    bufferSchema = "total double, weight long"
    outputType = "double"

    def zero(self):
        return {"total": 0, "weight": 0}

    def reduce(self, buffer, values):
        if values[0] and values["weight"] is not None:
            buffer["total"] += math.log(abs(values[0]), 2) * abs(values.weight)
            buffer["weight"] += abs(values.weight)
        return buffer

    def merge(self, a, b):
        return {key: value + b[key] for key, value in a.items()}

    def finish(self, buffer):
        return buffer["total"] / buffer["weight"] if buffer["weight"] else None


class Digits(parshall.Aggregator):
    """Its loops are as long as the rows say."""

    bufferSchema = "digits long, steps long"
    outputType = "struct<digits: long, steps: long>"

    def zero(self):
        return (0, 0)

    def reduce(self, buffer, values):
        digits, steps = buffer
        rest = abs(values[0] or 0)
        for step in range(rest % 7):
            steps += step
        while rest:
            rest, digit = divmod(rest, 10)
            digits += digit
        return digits, steps

    def merge(self, a, b):
        return tuple(a[i] + b[i] for i in range(len(a)))

    def finish(self, buffer):
        return buffer


class Positive(parshall.Aggregator):
    bufferSchema = outputType = "long"

    def zero(self):
        return 0

    def reduce(self, buffer, values):
        if values[0] < 0:
            raise ValueError(f"{values[0]!r} is {-values[0]:.1f} below zero")
        return buffer + values[0]

    def merge(self, a, b):
        return a + b

    def finish(self, buffer):
        return buffer
