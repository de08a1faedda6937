"""Aggregators that several tests use."""

from collections import Counter
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

import parshall


class Mean(parshall.Aggregator):
    bufferSchema = "sum double, count long"
    outputType = "double"

    def zero(self):
        return (0.0, 0)

    def reduce(self, buffer, values):
        return buffer if values[0] is None else (buffer[0] + values[0], buffer[1] + 1)

    def merge(self, a, b):
        return (a[0] + b[0], a[1] + b[1])

    def finish(self, buffer):
        return buffer[0] / buffer[1] if buffer[1] else None


class BatchMean(Mean):
    def reduce_batch(self, buffer, arrays):
        return self.merge(
            buffer, (pc.sum(arrays[0], min_count=0).as_py(), pc.count(arrays[0]).as_py())
        )


class Weighted(Mean):
    def reduce(self, buffer, values):
        return (buffer[0] + (values.value or 0) * values.weight, buffer[1] + values.weight)


class Broken(Mean):
    def reduce(self, buffer, values):
        raise ValueError("no mean today")


class ExactSum(parshall.Aggregator):
    """Changes its buffer in place, and hands out the same zero every time."""

    bufferSchema = pa.schema([("total", pa.decimal128(30, 2)), ("seen", pa.bool_())])
    outputType = pa.decimal128(30, 2)

    def __init__(self):
        self.shared = [Decimal(0), False]

    def zero(self):
        return self.shared

    def reduce(self, buffer, values):
        return buffer if values[0] is None else self.merge(buffer, [values[0], True])

    def merge(self, a, b):
        a[0] += b[0]
        a[1] |= b[1]
        return a

    def finish(self, buffer):
        return buffer[0] if buffer[1] else None


class Words(parshall.Aggregator):
    bufferSchema = "words array<string>, counts map<string, long>"
    outputType = "struct<sorted: array<string>, most: long>"

    def zero(self):
        return {"words": set(), "counts": Counter()}

    def reduce(self, buffer, values):
        if values[0] is not None:
            buffer["words"].add(values[0])
            buffer["counts"][values[0]] += 1
        return buffer

    def merge(self, a, b):
        return {"words": a["words"] | b["words"], "counts": a["counts"] + b["counts"]}

    def finish(self, buffer):
        return sorted(buffer["words"]), max(buffer["counts"].values(), default=0)
