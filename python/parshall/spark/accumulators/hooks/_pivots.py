"""`pivot` without values reads its frame to find them. That only prepares a later action."""

from typing import Any

from pyspark.sql import functions
from pyspark.sql.types import AtomicType, BinaryType

from parshall.spark.accumulators import _actions, _plans
from parshall.spark.aggregators._grouping import grouping_of
from parshall.spark.compat import _private
from parshall.spark.compat._patches import Patches


class _Null(str):
    """Stands for a null, which Connect's `pivot` does not take."""


def _pivot(original: Any, grouped: Any, pivot_col: str, values: Any = None) -> Any:
    grouping = grouping_of(grouped)
    if values is None and grouping and not _actions.is_idle() and _actions.uses_in(grouping.frame):
        with _actions.preparing(_actions.query_of(grouping.frame)):
            if not _private.is_connect(grouped):
                return original(grouped, pivot_col)
            values = _values_of(grouping.frame, pivot_col)
    pivoted = original(grouped, pivot_col, values)
    if isinstance(values, list) and any(type(value) is _Null for value in values):
        literals = [functions.lit(None if type(value) is _Null else value) for value in values]
        _private.set_pivot_values(pivoted, literals)
    return pivoted


def _values_of(frame: Any, name: str) -> list[str]:
    """Connect's server would look for them each time that it analysed the query."""
    column = frame.select(frame[name].alias("value"))
    of = column.schema[0].dataType
    if not isinstance(of, AtomicType) or isinstance(of, BinaryType):
        raise _plans.refusal("Spark Connect would run it to find a pivot's values", "give them")
    most = int(frame.sparkSession.conf.get("spark.sql.pivotMaxValues"))
    found = column.distinct().sort("value").limit(most + 1).selectExpr("string(value)").collect()
    if len(found) > most:
        raise _plans.refusal(f"the pivot has over {most} values", "give those that are wanted")
    return [_Null() if text is None else text for (text,) in found]


def install(spark: Any, patches: Patches) -> None:
    patches.wrap(_private.classes_of(spark).grouped, "pivot", _pivot)
