"""Places the calls of UDFs that hold accumulators in the keys and aggregates of a grouping."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from pyspark.sql import Column

from parshall.spark.accumulators import _calls, _placing, _plans
from parshall.spark.accumulators._calls import Calls
from parshall.spark.aggregators._aggregators import Use
from parshall.spark.compat import _private, _stand_ins
from parshall.spark.compat._patches import Patches
from parshall.spark.compat._tentative import accepted

_GROUPINGS = "groupBy groupby rollup cube groupingSets"
_OF_GROUPS = "agg count sum min max avg mean applyInPandas applyInArrow"
# These copy a row for each of its groups, before an aggregate's argument is computed.
_COPYING = ("rollup", "cube", "groupingSets")
_TIME_WINDOW = re.compile(r"\bwindow\s*\(", re.IGNORECASE)
_KEYS = "_parshall_keys"


class _Keys(NamedTuple):
    """What a GroupedData remembers."""

    frame: Any
    group: Callable[[Any], Any]  # Groups another frame in the same way.
    calls: dict[str, Column]  # By placeholder.
    has_calls: bool
    copies_rows: Callable[[], bool]


def _group(original: Any, frame: Any, *keys: Any, **kwargs: Any) -> Any:
    """A hidden column would reach the function of applyInPandas, so the calls stay in the keys."""
    spark = frame.sparkSession
    columns = _calls.inline(spark, _placing.calls_in(keys), {}, deterministic=True)
    keys = _calls.substituted(spark, keys, columns) if columns else keys

    def group(rows: Any) -> Any:
        return original(rows, *keys, **kwargs)

    def copies_rows() -> bool:
        return original.__name__ in _COPYING or any(map(_TIME_WINDOW.search, _calls.texts(keys)))

    grouped = group(frame)
    has_calls = bool(columns) or _placing.has_named_calls(keys)
    vars(grouped)[_KEYS] = _Keys(frame, group, columns, has_calls, copies_rows)
    return grouped


def _pivot(original: Any, grouped: Any, *args: Any, **kwargs: Any) -> Any:
    pivoted = original(grouped, *args, **kwargs)
    if keys := vars(grouped).get(_KEYS):
        vars(pivoted)[_KEYS] = keys._replace(
            group=lambda rows: original(keys.group(rows), *args, **kwargs)
        )
    return pivoted


def _refuse_shared_with_aggregators(columns: Any, placeholders: set[str]) -> None:
    """An aggregator's arguments are computed beneath the grouping, and so would be run again."""
    inputs = [use.inputs() for use in _stand_ins.find(Use, columns).values()]
    if not placeholders.isdisjoint(_calls.found_in(inputs)):
        raise _plans.refusal(
            "one call is both in an aggregator and beside it",
            "name its result with withColumn first",
        )


def _beneath_groups(original: Any, keys: _Keys, calls: Calls, *args: Any, **kwargs: Any) -> Any:
    """With the calls on the frame's own columns computed before it is grouped."""
    placed, beneath = keys.frame, Calls()
    with _placing.under_way():
        for name, call in calls.items():
            if name in keys.calls:
                continue
            if (wider := accepted(partial(_calls.beneath, placed, {name: call}))) is not None:
                placed, beneath[name] = wider, call
        if not beneath or _placing.has_inner_star(placed, args, calls):
            return None
    given = {name: _calls.reference(name) for name in beneath} | keys.calls
    aggregate = partial(original, keys.group(placed))
    result = _placing.inline(placed.sparkSession, aggregate, (args, kwargs), calls, given)
    return _placing.covered(result, lambda frame: _placing.with_usual_names(frame, placed, beneath))


def _of_groups(original: Any, grouped: Any, *args: Any, **kwargs: Any) -> Any:
    keys: _Keys | None = vars(grouped).get(_KEYS)
    calls = _placing.calls_in(args)
    if keys and (calls or keys.calls):
        _refuse_shared_with_aggregators(args, {*calls, *keys.calls})
    if not keys or not calls:
        result = original(grouped, *args, **kwargs)
        has_calls = (keys and keys.has_calls) or _placing.has_named_calls(args)
        return _placing.covered(result) if has_calls else result
    place = partial(_beneath_groups, original, keys, calls, *args, **kwargs)
    if keys.copies_rows() and (result := accepted(place)) is not None:
        return result
    spark = keys.frame.sparkSession
    return _placing.covered(
        _placing.inline(spark, partial(original, grouped), (args, kwargs), calls, keys.calls)
    )


def install(spark: Any, patches: Patches) -> None:
    classes = _private.classes_of(spark)
    patches.wrap_each(
        (classes.frame, _GROUPINGS, _group),
        (classes.grouped, "pivot", _pivot),
        (classes.grouped, _OF_GROUPS, _of_groups),
    )
