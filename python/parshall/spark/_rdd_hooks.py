"""Classic Spark's RDDs. They have no plan, so the sites that feed one are found by its lineage."""

import functools
import re
import uuid
from dataclasses import dataclass
from typing import Any

from pyspark import RDD

from .._errors import Error
from . import _actions, _plans, _private
from ._action_hooks import drained, of_frame
from ._patches import Patches
from ._plans import Uses

# The rest, such as count and reduce, call collect.
_ACTIONS = "collect take takeSample histogram saveAsTextFile saveAsPickleFile"
# These read their RDD to plan a new one.
_PREPARATIONS = "sortByKey zipWithIndex"


@dataclass(frozen=True)
class _Source:
    """A frame that became an RDD."""

    spark: Any
    uses: Uses


# By application, and by the number of the RDD.
_sources: dict[str, dict[int, _Source]] = {}


def _of_frame(original: Any, frame: Any, *args: Any, **kwargs: Any) -> Any:
    uses = _actions.uses_in(frame)
    if not uses:
        return original(frame, *args, **kwargs)
    # Nothing shows whether the RDD's readers stop early.
    is_drained = all(use.is_drained for use in _plans.each(uses))
    fresh = _private.unplanned(frame) if is_drained else drained(frame)
    call = functools.partial(original, fresh, *args, **kwargs)
    if _actions.is_idle():
        return call()
    _plans.require_exact(uses)
    uses = _plans.kept_by(uuid.uuid4().hex, uses)
    # Making it may run the stages before the last.
    rdd = _actions.prepare(frame.sparkSession, uses, call)
    if not isinstance(rdd, RDD):  # A setting makes toJSON give a frame.
        return original(frame, *args, **kwargs)
    _sources.setdefault(rdd.context.applicationId, {})[rdd.id()] = _Source(frame.sparkSession, uses)
    return rdd


def _source_of(rdd: Any) -> _Source:
    """All of the frames that it is made from, as one."""
    application = rdd.context.applicationId if _sources and not _actions.is_idle() else ""
    sources = _sources.get(application, {})
    spark = None
    found: Uses = {}
    for number, shuffle, is_persisted in _private.ancestors(rdd, set(sources)):
        spark, uses = sources[number].spark, sources[number].uses
        if is_persisted and not all(use.keeper for use in _plans.each(uses)):
            raise Error(
                "a cached RDD would hide the runs of a function that uses an accumulator; cache "
                "the frame instead, before taking its rdd",
                "suite",
            )
        if shuffle is not None:
            keeper = re.sub(r"\W", "_", f"shuffle {shuffle} of {application}")
            uses = _plans.kept_by(keeper, uses, all_of_them=True)
        for site, its in uses.items():
            found.setdefault(site, []).extend(its)
    return _Source(spark, found)


def _of_rdd(run: Any, original: Any, rdd: Any, *args: Any, **kwargs: Any) -> Any:
    call = functools.partial(original, rdd, *args, **kwargs)
    source = _source_of(rdd)
    return run(source.spark, source.uses, call) if source.uses else call()


def _create_frame(original: Any, spark: Any, data: Any, *args: Any, **kwargs: Any) -> Any:
    call = functools.partial(original, spark, data, *args, **kwargs)
    uses = _source_of(data).uses if isinstance(data, RDD) else {}
    # Without a schema it reads some rows.
    return _plans.marked(_actions.prepare(spark, uses, call), uses) if uses else call()


def install(spark: Any, patches: Patches) -> None:
    frame = _private.classes_of(spark).frame
    rdd = functools.cached_property(functools.partial(_of_frame, frame.rdd.func))
    rdd.__set_name__(frame, "rdd")
    patches.set(frame, "rdd", rdd)
    patches.wrap(frame, "toJSON", _of_frame)
    for name in ("foreach", "foreachPartition"):
        patches.wrap(frame, name, of_frame)
    for names, run in [(_ACTIONS, _actions.run), (_PREPARATIONS, _actions.prepare)]:
        for name in names.split():
            patches.wrap(RDD, name, functools.partial(_of_rdd, run))
    patches.wrap(type(spark), "createDataFrame", _create_frame)
