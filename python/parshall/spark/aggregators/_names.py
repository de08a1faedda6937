"""Names the columns of `agg` as Spark would if each aggregator were built in."""

import functools
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as sf

from parshall.spark.compat import _private
from parshall.spark.compat._either import text_of, to_spark
from parshall.spark.compat._stand_ins import tidy
from ._aggregators import Use

# A call as Spark prints it, with its stand-in.
_CALL = re.compile(r"\w+\(collect_(?:list|set)\((parshall_\d+_\w+)[\w, ]*\)\)")


def named(
    frame: DataFrame,
    aggregate: Callable[..., DataFrame],
    given: Sequence[Any],
    uses: Mapping[str, Use],
) -> tuple[Column, ...]:
    """Renaming the result instead would hide the aggregate from a later filter or sort."""
    label = functools.cache(lambda stand_in: _label(frame, uses[stand_in]))
    columns = [to_spark(column) for column in given]
    # A star or a generator gives several columns, so each of ours is followed by a mark.
    ours = [i for i, column in enumerate(columns) if "parshall_" in text_of(column)]
    marked = list(columns)
    for i in reversed(ours):
        marked.insert(i + 1, sf.lit(0).alias(f"parshall mark {i}"))
    names = aggregate(*marked).columns
    for i in ours:
        column, own = columns[i], names[names.index(f"parshall mark {i}") - 1]
        name = tidy(_CALL.sub(lambda call: label(call[1]), own))
        columns[i] = _private.pinned(frame, column if name == own else column.alias(name))
    return tuple(columns)


def _label(frame: DataFrame, use: Use) -> str:
    shown = [
        (label and f"{label} => ") + _shown(frame, column)
        for label, column in zip(use.labels, use.args, strict=True)
    ]
    where = "" if use.where is None else f" FILTER (WHERE {_shown(frame, use.where)})"
    return f"{use.name}({'DISTINCT ' * use.distinct}{', '.join(shown)}){where}"


def _shown(frame: DataFrame, column: Column) -> str:
    if (text := text_of(column)).isidentifier():
        return text
    return frame.select(sf.isnull(column)).columns[0].removeprefix("(").removesuffix(" IS NULL)")
