"""What the tests of accumulators on Spark share."""

import time

from pyspark.sql import functions as F

import parshall

ROWS = 100
IN_A_MODULE = parshall.PartitionKeyedAccumulator()


def counter(accumulator):
    @F.udf("long")
    def count(x):
        accumulator.add(1)
        return x

    return count


def counted(spark, accumulator, frame=None):
    """The frame, by default ROWS ids in two partitions, with a counted copy of `id` as `v`."""
    frame = spark.range(0, ROWS, 1, 2) if frame is None else frame
    return frame.withColumn("v", counter(accumulator)("id"))


def write(frame):
    frame.write.format("noop").mode("overwrite").save()


def add_in_a_module(batches):
    IN_A_MODULE.add((0, 1))
    yield from batches


def until(flag, seconds=150):
    deadline = time.monotonic() + seconds
    while not flag.exists():
        assert time.monotonic() < deadline, f"{flag} never came"
        time.sleep(0.01)
