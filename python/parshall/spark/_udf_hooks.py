"""Puts each call of a UDF that holds accumulators where Spark will run it once for each row."""

import re
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from pyspark.sql import Column, functions

from .._errors import Error
from . import _calls, _marks, _plans, _private, _sites, _stand_ins
from ._aggregators import Use
from ._calls import PARTITION, PLACEHOLDER, Calls
from ._patches import Patches
from ._tentative import accepted, first_accepted
from ._text_barriers import RANDOM_FALSE

_OF_ONE_FRAME = """select withColumn withColumns filter where sort orderBy sortWithinPartitions
    repartition repartitionByRange"""
_GROUPINGS = "groupBy groupby rollup cube groupingSets"
_OF_GROUPS = "agg count sum min max avg mean applyInPandas applyInArrow"
# These copy a row for each of its groups, before an aggregate's argument is computed.
_COPYING = ("rollup", "cube", "groupingSets")
_TIME_WINDOW = re.compile(r"\bwindow\s*\(", re.IGNORECASE)
_KEYS = "_parshall_keys"
_UNCOVERED = "_parshall_uncovered"

_thread = threading.local()


class _Keys(NamedTuple):
    """What a GroupedData remembers."""

    frame: Any
    group: Callable[[Any], Any]  # Groups another frame in the same way.
    calls: dict[str, Column]  # By placeholder.
    has_calls: bool
    copies_rows: Callable[[], bool]


def _call_udf(original: Any, udf: Any, *args: Any, **kwargs: Any) -> Any:
    if not _sites.accumulators_of(udf.func):
        return original(udf, *args, **kwargs)
    return _calls.placeholder(udf, args, kwargs)


def _found_in(arguments: Any) -> Calls:
    is_looked_for = _calls.any_made() and not getattr(_thread, "is_placing", False)
    return _calls.found_in(arguments) if is_looked_for else {}


@contextmanager
def _placing() -> Iterator[None]:
    before, _thread.is_placing = getattr(_thread, "is_placing", False), True
    try:
        yield
    finally:
        _thread.is_placing = before


def _has_named_calls(arguments: Any) -> bool:
    """Such as `expr("parse(raw)")`, of a registered function."""
    is_looked_for = _marks.by_name and not getattr(_thread, "is_placing", False)
    return bool(is_looked_for) and any(map(_marks.has_calls, _calls.texts(arguments)))


def _covered(frame: Any, renamed: Callable[[Any], Any] = lambda frame: frame) -> Any:
    covered = _marks.covered(_marks.with_usual_names(renamed(frame)))
    vars(covered)[_UNCOVERED] = frame, renamed
    return covered


def _reaching_beneath(original: Any, frame: Any, *args: Any, **kwargs: Any) -> Any:
    """A filter or a sort can use an aggregate that `agg` did not list, but not through a cover."""
    if _UNCOVERED not in vars(frame):
        return original(frame, *args, **kwargs)
    if (result := accepted(partial(original, frame, *args, **kwargs))) is not None:
        return result
    if original.__name__ in ("filter", "where"):
        (condition,) = *args, *kwargs.values()
        condition = functions.expr(condition) if isinstance(condition, str) else condition
        args, kwargs = (functions.expr(RANDOM_FALSE) | condition,), {}
    uncovered, renamed = vars(frame)[_UNCOVERED]
    return _covered(original(uncovered, *args, **kwargs), renamed)


def _inline(
    spark: Any,
    method: Callable[..., Any],
    arguments: tuple[Any, Any],
    calls: Calls,
    given: Mapping[str, Column],
) -> Any:
    """Spark takes only a deterministic UDF inside an aggregate or in a join's condition."""

    def make(deterministic: bool) -> Any:
        columns = _calls.inline(spark, calls, given, deterministic=deterministic)
        args, kwargs = _calls.substituted(spark, arguments, columns)
        return method(*args, **kwargs)

    return first_accepted(make, [False, True])


def _verb(place: Callable[..., Any], original: Any, frame: Any, *args: Any, **kwargs: Any) -> Any:
    calls, is_named = _found_in((args, kwargs)), _has_named_calls((args, kwargs))
    if not calls and not is_named:
        return original(frame, *args, **kwargs)
    if not calls:
        # A filter after `agg` may have to reach beneath it.
        frames = [_marks.fenced(frame), frame]
        return _covered(first_accepted(lambda one: original(one, *args, **kwargs), frames))
    with _placing():
        result = accepted(partial(place, original, calls, frame, *args, **kwargs))
        if result is None:
            method = partial(original, frame)
            return _covered(_inline(frame.sparkSession, method, (args, kwargs), calls, {}))
        return _covered(result) if is_named else result


def _has_inner_star(select: Callable[..., Any], placed: Any, arguments: Any, calls: Calls) -> bool:
    """Whether a `*` inside a call would take in the hidden columns."""
    of_calls = [(call.args, call.kwargs) for call in calls.values()]
    try:
        _stand_ins.refuse_inner_star(_calls.texts([arguments, of_calls]))
        hidden = placed.withColumn(PARTITION, functions.lit(0))
        _stand_ins.refuse_distinct_star(partial(select, hidden), arguments)
    except Error:
        return True
    return False


def _beneath(original: Any, calls: Calls, frame: Any, *args: Any, **kwargs: Any) -> Any:
    placed = _calls.beneath(frame, calls)
    if _has_inner_star(type(frame).select, placed, (args, kwargs), calls):
        return None
    if original.__name__ != "select":
        return original(placed, *args, **kwargs).drop(*calls)
    bare = {str(functions.col(name)): name for name in calls}
    named = [
        column.alias(_usual(placed, calls, bare[str(column)])) if str(column) in bare else column
        for column in _stand_ins.flat(args)
    ]
    return _with_usual_names(original(placed, *named).drop(*calls), placed, calls)


def _usual(placed: Any, calls: Calls, name: str) -> str:
    """The name that Spark would have given a column, in place of one with placeholders."""

    def of_call(found: re.Match[str]) -> str:
        call = calls[found[0]]
        plain = _calls.like(call.udf, print)(*call.args, **call.kwargs)
        return _usual(placed, calls, placed.select(plain).columns[0])

    return PLACEHOLDER.sub(of_call, name)


def _with_usual_names(result: Any, placed: Any, calls: Calls) -> Any:
    names = [name for name in result.columns if PLACEHOLDER.search(name)]
    with _placing():
        usual = {name: _usual(placed, calls, name) for name in names}
    return result.withColumnsRenamed(usual) if usual else result


def _beneath_a_side(
    original: Any, calls: Calls, frame: Any, other: Any, *args: Any, **kwargs: Any
) -> Any:
    sides = [frame, other]
    for name, call in calls.items():
        placed = [accepted(partial(_calls.beneath, side, {name: call})) for side in sides]
        if (placed[0] is None) == (placed[1] is None):
            return None
        sides = [old if new is None else new for old, new in zip(sides, placed, strict=True)]
    return original(*sides, *args, **kwargs).drop(*calls)


def _group(original: Any, frame: Any, *keys: Any, **kwargs: Any) -> Any:
    """A hidden column would reach the function of applyInPandas, so the calls stay in the keys."""
    spark = frame.sparkSession
    columns = _calls.inline(spark, _found_in(keys), {}, deterministic=True)
    keys = _calls.substituted(spark, keys, columns) if columns else keys

    def group(rows: Any) -> Any:
        return original(rows, *keys, **kwargs)

    def copies_rows() -> bool:
        return original.__name__ in _COPYING or any(map(_TIME_WINDOW.search, _calls.texts(keys)))

    grouped = group(frame)
    has_calls = bool(columns) or _has_named_calls(keys)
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
    with _placing():
        for name, call in calls.items():
            wider = accepted(partial(_calls.beneath, placed, {name: call}))
            if wider is not None and name not in keys.calls:
                placed, beneath[name] = wider, call
        if not beneath or _has_inner_star(type(placed).select, placed, args, calls):
            return None
    given = {name: functions.col(name) for name in beneath} | keys.calls
    aggregate = partial(original, keys.group(placed))
    result = _inline(placed.sparkSession, aggregate, (args, kwargs), calls, given)
    return _covered(result, lambda frame: _with_usual_names(frame, placed, beneath))


def _of_groups(original: Any, grouped: Any, *args: Any, **kwargs: Any) -> Any:
    keys: _Keys | None = vars(grouped).get(_KEYS)
    calls = _found_in(args)
    if keys and (calls or keys.calls):
        _refuse_shared_with_aggregators(args, {*calls, *keys.calls})
    if not keys or not calls:
        result = original(grouped, *args, **kwargs)
        return _covered(result) if (keys and keys.has_calls) or _has_named_calls(args) else result
    place = partial(_beneath_groups, original, keys, calls, *args, **kwargs)
    if keys.copies_rows() and (result := accepted(place)) is not None:
        return result
    spark = keys.frame.sparkSession
    return _covered(_inline(spark, partial(original, grouped), (args, kwargs), calls, keys.calls))


def install(spark: Any, patches: Patches) -> None:
    classes = _private.classes_of(spark)
    patches.wrap(classes.udf, "__call__", _call_udf)
    patches.wrap_each(
        (classes.frame, _OF_ONE_FRAME, partial(_verb, _beneath)),
        (classes.frame, "filter where sort orderBy", _reaching_beneath),
        (classes.frame, "join", partial(_verb, _beneath_a_side)),
        (classes.frame, _GROUPINGS, _group),
        (classes.grouped, "pivot", _pivot),
        (classes.grouped, _OF_GROUPS, _of_groups),
    )
