"""The way in to Spark, which is imported only when it is asked for."""

import importlib.util
from typing import Any

from ._errors import Error


def require_pyspark() -> None:
    if importlib.util.find_spec("pyspark") is None:
        raise Error(
            "this needs PySpark: run pip install 'parshall[spark]' on this machine", "suite"
        )


def is_spark(value: object) -> bool:
    """Whether it is one of PySpark's sessions, frames or columns."""
    return any(base.__module__.startswith("pyspark.sql.") for base in type(value).__mro__)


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
