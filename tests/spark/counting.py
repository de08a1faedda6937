"""What the tests of accumulators on Spark share."""

from pyspark.sql import functions as F

ROWS = 100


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
