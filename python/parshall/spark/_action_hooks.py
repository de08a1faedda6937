"""Makes each action of a frame an Action, once a function has been given an accumulator."""

import functools
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from pyspark.errors import PySparkException
from pyspark.sql import functions

from . import _accumulator, _actions, _keepers, _plans, _private
from ._actions import Action, is_idle, uses_in
from ._patches import Patches

# The rest, such as take and first, call these.
_OF_FRAMES = "collect count toArrow toPandas tail approxQuantile corr cov"
_OF_WRITERS = "save saveAsTable insertInto csv jdbc json orc parquet text xml"
_OF_V2_WRITERS = "append create createOrReplace overwrite overwritePartitions replace"


def of_frame(original: Any, frame: Any, *args: Any, **kwargs: Any) -> Any:
    if is_idle():
        return original(frame, *args, **kwargs)
    uses = uses_in(frame)
    fresh = _private.unplanned(frame) if uses else frame
    return _actions.run(frame.sparkSession, uses, lambda: original(fresh, *args, **kwargs))


def _of_writer(original: Any, writer: Any, *args: Any, **kwargs: Any) -> Any:
    call = functools.partial(original, writer, *args, **kwargs)
    frame = frame_of(writer)
    if frame is None or is_idle():
        return call()
    return _actions.run(frame.sparkSession, uses_in(frame), call)


def _new_writer(original: Any, frame: Any, *args: Any, **kwargs: Any) -> Any:
    writer = original(frame, *args, **kwargs)
    writer._parshall_frame = frame
    return writer


def frame_of(writer: Any) -> Any:
    """None if the writer is older than attach."""
    return getattr(writer, "_parshall_frame", None)


def drained(frame: Any) -> Any:
    """The same rows in the same order, but a partition that is started is computed to its end."""
    return frame.sortWithinPartitions(functions.monotonically_increasing_id())


def _before_limit(limit: Any, frame: Any) -> Any:
    try:
        uses = {} if is_idle() or frame.isStreaming else uses_in(limit(frame, 2))
    except PySparkException:  # Connect reports a wrong query only at its action.
        return frame
    return drained(frame) if any(use.may_stop_early for use in _plans.each(uses)) else frame


def _checkpoint(original: Any, frame: Any, eager: bool = True, *args: Any, **kwargs: Any) -> Any:
    """A lazy one would hide its sites from the plan of the action that runs them."""
    eager = eager or (not is_idle() and bool(uses_in(frame)))
    return of_frame(original, frame, eager, *args, **kwargs)


def _to_local_iterator(original: Any, frame: Any, *args: Any, **kwargs: Any) -> Any:
    if is_idle() or not uses_in(frame):
        return original(frame, *args, **kwargs)

    def rows() -> Iterator[Any]:
        # The plan is read again, as caching may have changed it before the first row is asked for.
        action = Action(frame.sparkSession, uses_in(frame))
        with action.running():
            rest = iter(original(_private.unplanned(frame), *args, **kwargs))
            first = list(islice(rest, 1))  # Connect sends the request only now.
        try:
            yield from chain(first, rest)
        except BaseException:
            action.fail()
            raise
        action.succeed()

    return rows()


def _persist(original: Any, frame: Any, *args: Any, **kwargs: Any) -> Any:
    result = original(frame, *args, **kwargs)
    if _accumulator.any_shipped():
        _keepers.note_cached(frame)
    return result


def _unpersist(original: Any, frame: Any, *args: Any, **kwargs: Any) -> Any:
    is_known = _accumulator.any_shipped() and _keepers.is_cached(frame)
    cache = _keepers.cache_of(frame) if is_known else None
    result = original(frame, *args, **kwargs)
    if cache:
        _keepers.forget(cache)
    return result


def install(spark: Any, patches: Patches) -> None:
    classes = _private.classes_of(spark)
    frame, limit = classes.frame, classes.frame.limit

    def limited(original: Any, frame: Any, *args: Any, **kwargs: Any) -> Any:
        return original(_before_limit(limit, frame), *args, **kwargs)

    def peeking(original: Any, frame: Any, *args: Any, **kwargs: Any) -> Any:
        return of_frame(original, _before_limit(limit, frame), *args, **kwargs)

    for owner, names, around in [
        (frame, _OF_FRAMES, of_frame),
        (frame, "limit", limited),
        (frame, "show isEmpty", peeking),
        (frame, "checkpoint localCheckpoint", _checkpoint),
        (frame, "toLocalIterator", _to_local_iterator),
        (frame, "cache persist", _persist),
        (frame, "unpersist", _unpersist),
        (frame, "writeTo mergeInto", _new_writer),
        (classes.writer, _OF_WRITERS, _of_writer),
        (classes.writer_v2, _OF_V2_WRITERS, _of_writer),
        (classes.merge_writer, "merge", _of_writer),
    ]:
        for name in names.split():
            patches.wrap(owner, name, around)
    for name in ("write", "writeStream"):
        stock = getattr(frame, name)
        getter = functools.partial(_new_writer, stock.fget)
        patches.set(frame, name, property(getter, doc=stock.__doc__))

    if _private.is_connect(spark):
        _private.receive_on_connect(patches, _actions.receive, _actions.current_tag)
    else:
        _private.receive_on_classic(_actions.receive)
