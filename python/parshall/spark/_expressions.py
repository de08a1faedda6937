"""Lets a session run aggregators and the struct functions."""

from pyspark.sql import SparkSession

from . import (
    _after_agg,
    _aggregator_text,
    _aggregators,
    _grouping,
    _registered,
    _struct_text,
    _structs,
    _windows,
)
from ._either import either_class
from ._patches import Patches


def install(spark: SparkSession, patches: Patches) -> None:
    frame, either = spark.range(0), either_class()
    _windows.install(type(spark), type(frame), patches)
    _aggregators.install(either, patches)
    _registered.install(spark, patches)
    _aggregator_text.install(spark, type(frame), patches)
    _structs.install(type(frame), either, patches)
    _struct_text.install(type(spark), type(frame), patches)
    _grouping.install(frame, patches)
    _after_agg.install(type(frame), patches)
