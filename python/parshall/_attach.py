"""The way in to Spark, which is imported only when it is asked for."""

from typing import Any

from ._base.pyspark import require_pyspark


def attach(spark: Any) -> None:
    """Gives a SparkSession `accumulator`, and lets it run aggregators and the struct functions."""
    require_pyspark()
    from .spark import _attach

    _attach.attach(spark)


def detach(spark: Any) -> None:
    """Takes back what `attach` did."""
    require_pyspark()
    from .spark import _attach

    _attach.detach(spark)
