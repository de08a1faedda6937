"""Places the calls of UDFs that hold accumulators in the keys and aggregates of a grouping."""

import re
from functools import partial
from typing import Any

from parshall.spark.accumulators import _calls, _placing, _plans
from parshall.spark.accumulators._calls import Calls
from parshall.spark.aggregators._aggregators import Use
from parshall.spark.aggregators._grouping import Grouping, grouping_of
from parshall.spark.compat import _private, _stand_ins
from parshall.spark.compat._patches import Patches
from parshall.spark.compat._tentative import accepted

_GROUPINGS = "groupBy groupby rollup cube groupingSets"
_OF_GROUPS = "agg count sum min max avg mean applyInPandas applyInArrow"
# These copy a row for each of its groups, before an aggregate's argument is computed.
_COPYING = ("rollup", "cube", "groupingSets")
_TIME_WINDOW = re.compile(r"\bwindow\s*\(", re.IGNORECASE)


def _group(original: Any, frame: Any, *keys: Any, **kwargs: Any) -> Any:
    """A hidden column would reach the function of applyInPandas, so the calls stay in the keys."""
    spark = frame.sparkSession
    columns = _calls.inline(spark, _placing.calls_in(keys), {}, deterministic=True)
    keys = _calls.substituted(spark, keys, columns) if columns else keys
    grouped = original(frame, *keys, **kwargs)
    grouping = grouping_of(grouped)
    return grouping._replace(calls=columns).note_on(grouped) if grouping else grouped


def _copies_rows(grouping: Grouping) -> bool:
    return grouping.verb in _COPYING or any(map(_TIME_WINDOW.search, _calls.texts(grouping.keys)))


def _refuse_shared_with_aggregators(columns: Any, placeholders: set[str]) -> None:
    """An aggregator's arguments are computed beneath the grouping, and so would be run again."""
    inputs = [use.inputs() for use in _stand_ins.find(Use, columns).values()]
    if not placeholders.isdisjoint(_calls.found_in(inputs)):
        raise _plans.refusal(
            "one call is both in an aggregator and beside it",
            "name its result with withColumn first",
        )


def _beneath_groups(
    original: Any, grouping: Grouping, calls: Calls, *args: Any, **kwargs: Any
) -> Any:
    """Aggregates, with the calls on the frame's own columns computed before it is grouped."""
    placed, beneath = grouping.frame, Calls()
    with _placing.under_way():
        for name, call in calls.items():
            if name in grouping.calls:
                continue
            if (wider := accepted(partial(_calls.beneath, placed, {name: call}))) is not None:
                placed, beneath[name] = wider, call
        if not beneath or _placing.has_inner_star(placed, args, calls):
            return None
    given = {name: _calls.reference(name) for name in beneath} | dict(grouping.calls)
    aggregate = partial(original, grouping._replace(frame=placed).grouped())
    result = _placing.inline(placed.sparkSession, aggregate, (args, kwargs), calls, given)
    return _placing.covered(result, lambda frame: _placing.with_usual_names(frame, placed, beneath))


def _of_groups(original: Any, grouped: Any, *args: Any, **kwargs: Any) -> Any:
    grouping = grouping_of(grouped)
    calls = _placing.calls_in(args)
    if grouping and (calls or grouping.calls):
        _refuse_shared_with_aggregators(args, {*calls, *grouping.calls})
    if not grouping or not calls:
        result = original(grouped, *args, **kwargs)
        keys = grouping and (grouping.keys, grouping.sets)
        has_calls = (grouping and grouping.calls) or _placing.has_named_calls([keys, args])
        return _placing.covered(result) if has_calls else result
    place = partial(_beneath_groups, original, grouping, calls, *args, **kwargs)
    if _copies_rows(grouping) and (result := accepted(place)) is not None:
        return result
    spark = grouping.frame.sparkSession
    return _placing.covered(
        _placing.inline(spark, partial(original, grouped), (args, kwargs), calls, grouping.calls)
    )


def install(spark: Any, patches: Patches) -> None:
    classes = _private.classes_of(spark)
    patches.wrap_each(
        (classes.frame, _GROUPINGS, _group),
        (classes.grouped, _OF_GROUPS, _of_groups),
    )
