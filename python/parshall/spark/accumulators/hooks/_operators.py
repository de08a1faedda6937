"""mapInPandas, mapInArrow, applyInPandas and applyInArrow, whose function holds accumulators."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from pyspark.errors import PySparkException

from parshall.spark.accumulators import _actions, _calls, _sites
from parshall.spark.compat import _private
from parshall.spark.compat._patches import Patches
from parshall.spark.compat._per_thread import PerThread
from parshall.spark.plan import _marks

# The function of the operator that is being made, and what Spark is to run in its place.
_being_made = PerThread[tuple[Any, Any]]((None, None))


def _reading_to_the_end(function: Any, batches: Iterator[Any]) -> Iterator[Any]:
    yield from function(batches)
    for _ in batches:
        pass


def _is_fed_by_a_site(frame: Any) -> bool:
    try:
        return bool(_actions.uses_in(frame))
    except PySparkException:  # Connect reports a wrong query only at its action.
        return False


def _operator(shape: str, original: Any, source: Any, func: Any, *args: Any, **kwargs: Any) -> Any:
    # A function before this one reports only if all of its rows are read.
    if shape == "map" and _is_fed_by_a_site(source):
        func = partial(_reading_to_the_end, func)
    if not _sites.accumulators_of(func):
        return original(source, func, *args, **kwargs)
    if shape == "map":
        source = _calls.with_partition(source)
    packed, site = _sites.pack(func, shape)
    # PySpark has to see the function's own signature first.
    with _being_made.set_to((func, packed)):
        return original(source, func, *args, **kwargs).filter(_marks.mark(site))


def _new_udf(original: Any, udf: Any, *args: Any, **kwargs: Any) -> None:
    original(udf, *args, **kwargs)
    function, packed = _being_made.value
    if function is not None and udf.func is function:
        udf.func = packed


def install(spark: Any, patches: Patches) -> None:
    classes = _private.classes_of(spark)
    patches.wrap(classes.udf, "__init__", _new_udf)
    for owner, verb, shape in [
        (classes.frame, "map", "map"),
        (classes.grouped, "apply", "group"),
        (classes.cogrouped, "apply", "cogroup"),
    ]:
        for library in ("Pandas", "Arrow"):
            patches.wrap(owner, f"{verb}In{library}", partial(_operator, shape))
