"""Lets a session run aggregators and the struct functions."""

from pyspark.sql import SparkSession

from . import _aggregators, _grouping, _struct_text, _structs
from ._either import either_class
from ._patches import Patches


def install(spark: SparkSession, patches: Patches) -> None:
    frame, either = spark.range(0), either_class()
    _aggregators.install(spark, either, patches)
    _structs.install(type(frame), either, patches)
    _struct_text.install(type(spark), type(frame), patches)
    _grouping.install(frame, patches)
