"""Aggregators that show how they were run. Spark's workers import this module."""

import parshall
from aggregators import Mean


class Weighted(Mean):
    def reduce(self, buffer, values):
        return (buffer[0] + (values.value or 0) * values.weight, buffer[1] + values.weight)


class BufferCount(parshall.Aggregator):
    """How many buffers reached the FINAL stage, and how many rows they held."""

    bufferSchema = outputType = "buffers long, rows long"

    def zero(self):
        return (0, 0)

    def reduce(self, buffer, values):
        return (1, buffer[1] + 1)

    def merge(self, a, b):
        return (a[0] + b[0], a[1] + b[1])

    def finish(self, buffer):
        return buffer


class Broken(Mean):
    def reduce(self, buffer, values):
        raise ValueError("no mean today")
