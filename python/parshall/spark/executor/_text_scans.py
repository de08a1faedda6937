"""Spark finds a line of CSV, JSON or XML malformed only by the columns that a query asks for."""

import re
from functools import partial
from typing import Any

from pyspark.sql import functions

from parshall.spark.accumulators import _plans
from parshall.spark.accumulators.text._barriers import RANDOM_FALSE
from parshall.spark.compat import _private

_TEXT_SCAN = re.compile(r"Scan (csv|json|xml) ")
_ALL = "parshall_all_columns"


def unpruned(frame: Any) -> Any:
    """The rows that writing the frame would give, whichever of its columns are then selected."""
    plan = _plans.in_full(frame.sparkSession, partial(_private.explained, frame, "simple"))
    if not _TEXT_SCAN.search(plan):
        return frame
    # The branch is never taken, so a column that would fail is read and not computed.
    never = functions.when(functions.expr(RANDOM_FALSE), functions.struct("*"))
    return frame.withColumn(_ALL, never).filter(functions.isnull(_ALL)).drop(_ALL)
