"""Aggregators that show how they were run. Spark's workers import this module."""

import parshall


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


class Total:
    """Spark's sum of longs. It derives from no class of Parshall's."""

    bufferSchema, outputType = "total long", "long"

    def zero(self):
        return (None,)

    def reduce(self, buffer, value):
        return self.merge(buffer, value)

    def merge(self, a, b):
        return b if a[0] is None else a if b[0] is None else (a[0] + b[0],)

    def finish(self, buffer):
        return buffer[0]


class Seen(parshall.Aggregator):
    """Each row of arguments as `reduce` got it."""

    bufferSchema = outputType = "array<string>"

    def zero(self):
        return []

    def reduce(self, buffer, values):
        return [*buffer, repr(tuple(values))]

    def merge(self, a, b):
        return a + b

    def finish(self, buffer):
        return sorted(buffer)


class Latest(parshall.Aggregator):
    """The greatest of its first and of its second argument, and what `finish` saw."""

    bufferSchema = "zoned array<timestamp>, plain map<string, timestamp_ntz>"
    outputType = "zoned array<timestamp>, plain map<string, timestamp_ntz>, seen string"

    def zero(self):
        return ([], {})

    def reduce(self, buffer, values):
        return self.merge(buffer, ([values[0]], {"at": values[1]}))

    def merge(self, a, b):
        plain = sorted([*a[1].items(), *b[1].items()])
        return (sorted(a[0] + b[0])[-1:], dict(plain))

    def finish(self, buffer):
        return (*buffer, repr(buffer))
