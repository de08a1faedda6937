"""groupBy remembers its frame and keys, so that agg can put columns underneath and group again."""

import functools
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from pyspark.sql import Column, DataFrame

from ._aggregators import Use, with_buffers
from ._either import text_of, to_spark
from ._patches import Patches
from ._stand_ins import find, refuse_distinct_star, tidied
from ._structs import with_struct_tests

_REMEMBERED = "_parshall_grouping"


class _Grouping(NamedTuple):
    frame: DataFrame
    verb: str
    keys: list[Any]
    # The column and its values.
    pivot: tuple[str, Any] | None = None

    def grouped(self) -> Any:
        grouped = getattr(self.frame, self.verb)(*self.keys)
        return grouped.pivot(*self.pivot) if self.pivot else grouped


def install(frame: DataFrame, patches: Patches) -> None:
    grouped_class = type(frame.groupBy())
    for verb in ("groupBy", "groupby", "rollup", "cube"):
        patches.wrap(type(frame), verb, functools.partial(_group, verb))
    patches.wrap(type(frame), "select", _select)
    patches.wrap(grouped_class, "pivot", _pivot)
    patches.wrap(grouped_class, "agg", _agg)


def _flat(columns: tuple[Any, ...]) -> list[Any]:
    is_list = len(columns) == 1 and isinstance(columns[0], list | tuple)
    return list(columns[0] if is_list else columns)


def _group(verb: str, method: Callable[..., Any], frame: DataFrame, *keys: Any) -> Any:
    frame = with_struct_tests(frame, keys)
    grouped = method(frame, *keys)
    vars(grouped)[_REMEMBERED] = _Grouping(frame, verb, _flat(keys))
    return grouped


def _pivot(method: Callable[..., Any], grouped: Any, pivot_col: str, values: Any = None) -> Any:
    pivoted = method(grouped, pivot_col, values)
    if grouping := vars(grouped).get(_REMEMBERED):
        vars(pivoted)[_REMEMBERED] = grouping._replace(pivot=(pivot_col, values))
    return pivoted


def _select(method: Callable[..., DataFrame], frame: DataFrame, *columns: Any) -> DataFrame:
    if not find(Use, columns):
        return method(frame, *columns)
    return frame.groupBy().agg(*map(to_spark, _flat(columns)))


def _agg(method: Callable[..., DataFrame], grouped: Any, *columns: Any) -> DataFrame:
    grouping: _Grouping | None = vars(grouped).get(_REMEMBERED)
    if grouping is None:
        return method(grouped, *columns)
    frame = with_struct_tests(grouping.frame, columns)
    uses = find(Use, columns)
    if frame is grouping.frame and not uses:
        return method(grouped, *columns)
    grouping = grouping._replace(frame=frame)
    if uses:
        grouping = _combined(grouping, uses, _needs_rows(columns, uses.values()))
    aggregate = functools.partial(method, grouping.grouped())
    refuse_distinct_star(aggregate, columns)
    return tidied(aggregate(*columns))


def _combined(grouping: _Grouping, uses: Mapping[str, Use], needs_rows: bool) -> _Grouping:
    """The rows that share a buffer agree in every key, so it is right in any rollup or pivot."""
    frame = grouping.frame
    keys = [frame[key - 1] if isinstance(key, int) else to_spark(key) for key in grouping.keys]
    pivot = [frame[grouping.pivot[0]]] if grouping.pivot else []
    hidden = {f"parshall_key_{i}": key for i, key in enumerate(keys + pivot)}
    for i, (name, key) in enumerate(zip(hidden, keys, strict=False)):
        if _is_computed(key):
            usual = frame.groupBy(key).count().schema[0]
            keys[i] = to_spark(name).alias(usual.name, metadata=usual.metadata)
    frame = with_buffers(frame.withColumns(hidden) if hidden else frame, list(hidden), uses)
    if not needs_rows and not pivot:
        frame = frame.filter(to_spark(next(iter(uses))).isNotNull())
    return grouping._replace(frame=frame, keys=keys)


def _is_computed(key: Column) -> bool:
    """Such a key is computed only once, as it may be random, or repeat rows as `window` does."""
    text = text_of(key)
    return "(" in text and not re.match(r"session_window\(", text)


def _needs_rows(columns: Iterable[Any], uses: Iterable[Use]) -> bool:
    """Whether anything else is called, which could be a built-in aggregate."""
    text = " ".join(map(text_of, columns))
    for use in uses:
        text = text.replace(use.text, "")
    return "(" in text
