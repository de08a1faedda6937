"""A filter or a sort after `agg` may use aggregates that `agg` did not list.

Spark adds those to the grouping beneath. If that lacks their rows or buffers, it is made again.
"""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as sf

from parshall.spark.compat import _private
from parshall.spark.compat._patches import Patches
from parshall.spark.compat._stand_ins import find
from parshall.spark.compat._tentative import analysed, tentatively
from . import _registered
from ._aggregators import Use

_ATTRIBUTE = "_parshall_aggregate"

# Makes the frame again over every row, and with the buffers of some more calls.
Again = Callable[[Mapping[str, Use]], DataFrame]


class _Aggregate(NamedTuple):
    again: Again
    stand_ins: Collection[str]
    lacks_rows: bool


def install(frame_class: type, patches: Patches) -> None:
    for verb in ("filter", "where"):
        patches.wrap(frame_class, verb, _filter)
    for verb in ("sort", "orderBy", "sortWithinPartitions"):
        patches.wrap(frame_class, verb, _follow)


def noted(
    frame: DataFrame, again: Again, stand_ins: Collection[str], *, lacks_rows: bool
) -> DataFrame:
    vars(frame)[_ATTRIBUTE] = _Aggregate(again, stand_ins, lacks_rows)
    return frame


def _filter(verb: Callable[..., DataFrame], frame: DataFrame, condition: Any) -> DataFrame:
    is_text = isinstance(condition, str) and _ATTRIBUTE in vars(frame)
    if is_text and _registered.may_be_in(condition):
        condition = sf.expr(condition)
    return _follow(verb, frame, condition)


def _follow(
    verb: Callable[..., DataFrame], frame: DataFrame, *args: Any, **kwargs: Any
) -> DataFrame:
    aggregate: _Aggregate | None = vars(frame).get(_ATTRIBUTE)
    if aggregate is None:
        return verb(frame, *args, **kwargs)
    uses = find(Use, args)
    stand_ins = {*aggregate.stand_ins, *uses}

    def again(more: Mapping[str, Use]) -> DataFrame:
        return verb(_private.in_place_of(frame, aggregate.again({**uses, **more})), *args, **kwargs)

    if len(stand_ins) == len(aggregate.stand_ins):
        if not aggregate.lacks_rows:
            return noted(verb(frame, *args, **kwargs), again, stand_ins, lacks_rows=False)
        with tentatively():
            result = analysed(verb(frame, *args, **kwargs))
            return noted(result, again, stand_ins, lacks_rows=True)
    return noted(again({}), again, stand_ins, lacks_rows=False)
