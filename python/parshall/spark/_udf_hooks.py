"""Puts each use of a function that holds accumulators where Spark will run it once for each row.

A call of such a UDF gives a column that does not exist, named after the error. The methods that
can take it first add that column to their frame. Anywhere else, Spark's analysis fails.
"""

import itertools
import re
import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from pyspark.errors import PySparkException
from pyspark.sql import Column, functions

from .._errors import Error
from . import _actions, _plans, _private, _sites, _stand_ins
from ._patches import Patches

_ADVICE = (
    "a UDF that uses an accumulator can only be in select or withColumn or filter - "
    "give its result a name with withColumn first"
)
_PLACEHOLDER = re.compile(rf"parshall \d+: {_ADVICE}")
_PARTITION = "parshall_partition"

_SHAPES = {
    "SQL_BATCHED_UDF": "scalar",
    "SQL_ARROW_BATCHED_UDF": "scalar",
    "SQL_SCALAR_PANDAS_UDF": "scalar",
    "SQL_SCALAR_ARROW_UDF": "scalar",
    "SQL_SCALAR_PANDAS_ITER_UDF": "scalar iterator",
    "SQL_SCALAR_ARROW_ITER_UDF": "scalar iterator",
}

# Nothing tells when the last column that was made from a call is gone, and a stream never ends.
_MOST_CALLS = 10_000


@dataclass(frozen=True)
class _Call:
    udf: Any
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    def like(self, function: Any, *first: Any) -> Any:
        # Spark may copy a deterministic UDF into a filter or a join key, and run it twice.
        name = _private.udf_name(self.udf)
        udf = type(self.udf)(function, self.udf.returnType, name, self.udf.evalType, False)
        return udf(*first, *self.args, **self.kwargs)


_numbers = itertools.count(1)
_calls: OrderedDict[str, _Call] = OrderedDict()
_thread = threading.local()


@contextmanager
def _setting(name: str, value: object) -> Iterator[None]:
    before = getattr(_thread, name, None)
    setattr(_thread, name, value)
    try:
        yield
    finally:
        setattr(_thread, name, before)


def _call_udf(original: Any, udf: Any, *args: Any, **kwargs: Any) -> Any:
    if not _sites.holds_accumulators(udf.func):
        return original(udf, *args, **kwargs)
    if _private.udf_kind(udf) not in _SHAPES:
        raise Error(
            f"{_private.udf_name(udf)} uses an accumulator, which only a scalar UDF, mapInPandas, "
            "mapInArrow, applyInPandas and applyInArrow can",
            "suite",
        )
    name = f"parshall {next(_numbers)}: {_ADVICE}"
    _calls[name] = _Call(udf, args, kwargs)
    if len(_calls) > _MOST_CALLS:
        _calls.popitem(last=False)
    return functions.col(name)


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, Column):
        yield str(value)
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _calls_in(value: object, found: dict[str, _Call]) -> dict[str, _Call]:
    """Each after those in its arguments."""
    for text in _texts(value):
        for name in _PLACEHOLDER.findall(text):
            if name not in found and (call := _calls.get(name)):
                _calls.move_to_end(name)
                _calls_in((call.args, call.kwargs), found)
                found[name] = call
    return found


def _with_partition(frame: Any) -> Any:
    # The optimizer computes a projection of local rows on the driver, all as partition 0. It does
    # not look through a sample, which also stops a merge join from reading only some of the rows.
    if not frame.isStreaming:
        frame = frame.sample(fraction=1.0, seed=0)
    return frame.withColumn(_PARTITION, functions.spark_partition_id())


def _with_call(frame: Any, name: str, call: _Call) -> Any:
    function, site = _sites.pack(call.udf.func, _SHAPES[_private.udf_kind(call.udf)])
    frame = _with_partition(frame).withColumn(name, call.like(function, functions.col(_PARTITION)))
    # With the column in it, so that the optimizer does not prune that, as it would for count().
    return frame.filter(_plans.mark(site) | functions.col(name).isNull()).drop(_PARTITION)


def _with_calls(original: Any, frame: Any, *args: Any, **kwargs: Any) -> Any:
    is_nested = getattr(_thread, "placing", False)
    calls = _calls_in((args, kwargs), {}) if _calls and not is_nested else {}
    if not calls:
        return original(frame, *args, **kwargs)
    arguments = [args, kwargs, *((call.args, call.kwargs) for call in calls.values())]
    _stand_ins.refuse_inner_star(_texts(arguments))
    with _setting("placing", True):
        for name, call in calls.items():
            frame = _with_call(frame, name, call)
        if original.__name__ == "select":
            hidden = frame.withColumn(_PARTITION, functions.lit(0))
            _stand_ins.refuse_distinct_star(partial(original, hidden), args)
            return _select(original, frame, args, calls)
        return original(frame, *args, **kwargs).drop(*calls)


def _select(original: Any, frame: Any, columns: Any, calls: dict[str, _Call]) -> Any:
    """Gives the columns the names that Spark would have."""

    def usual(name: str) -> str:
        return _PLACEHOLDER.sub(lambda found: usual(of_call(calls[found[0]])), name)

    def of_call(call: _Call) -> str:
        return str(original(frame, call.like(print)).columns[0])

    if len(columns) == 1 and isinstance(columns[0], list | tuple):
        columns = columns[0]
    bare = {str(functions.col(name)): name for name in calls}
    named = [
        column.alias(usual(bare[str(column)])) if str(column) in bare else column
        for column in columns
    ]
    result = original(frame, *named).drop(*calls)
    renamed = {name: usual(name) for name in result.columns if _PLACEHOLDER.search(name)}
    return result.withColumnsRenamed(renamed) if renamed else result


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
    if not _sites.holds_accumulators(func):
        return original(source, func, *args, **kwargs)
    if shape == "map":
        source = _with_partition(source)
    packed, site = _sites.pack(func, shape)
    # PySpark has to see the function's own signature first.
    with _setting("operator", (func, packed)):
        return original(source, func, *args, **kwargs).filter(_plans.mark(site))


def _new_udf(original: Any, udf: Any, *args: Any, **kwargs: Any) -> None:
    original(udf, *args, **kwargs)
    function, packed = getattr(_thread, "operator", None) or (None, None)
    if function is not None and udf.func is function:
        udf.func = packed


def _register(original: Any, registry: Any, name: str, f: Any, *args: Any, **kwargs: Any) -> Any:
    if _sites.holds_accumulators(f.func if hasattr(f, "asNondeterministic") else f):
        raise Error(
            f"{name} uses an accumulator, and in SQL text its calls could not be told apart; add "
            "its result with withColumn, and query a view of that frame",
            "suite",
        )
    return original(registry, name, f, *args, **kwargs)


def install(spark: Any, patches: Patches) -> None:
    classes = _private.classes_of(spark)
    patches.wrap(classes.udf, "__init__", _new_udf)
    patches.wrap(classes.udf, "__call__", _call_udf)
    patches.wrap(type(spark.udf), "register", _register)
    for name in ("select", "withColumn", "withColumns", "filter", "where"):
        patches.wrap(classes.frame, name, _with_calls)
    for owner, verb, shape in [
        (classes.frame, "map", "map"),
        (classes.grouped, "apply", "group"),
        (classes.cogrouped, "apply", "cogroup"),
    ]:
        for library in ("Pandas", "Arrow"):
            patches.wrap(owner, f"{verb}In{library}", partial(_operator, shape))
