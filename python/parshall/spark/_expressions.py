"""Lets a session run aggregators and the struct functions."""

from pyspark.sql import SparkSession

from .aggregators import _after_agg, _aggregators, _grouping, _registered, _windows
from .aggregators.text import _hooks
from .compat._either import either_class
from .compat._patches import Patches
from .structs import _structs, _text


def install(spark: SparkSession, patches: Patches) -> None:
    frame, either = spark.range(0), either_class()
    _windows.install(type(spark), type(frame), patches)
    _aggregators.install(either, patches)
    _registered.install(spark, patches)
    _hooks.install(spark, type(frame), patches)
    _structs.install(type(frame), either, patches)
    _text.install(type(spark), type(frame), patches)
    _grouping.install(frame, patches)
    _after_agg.install(type(frame), patches)
