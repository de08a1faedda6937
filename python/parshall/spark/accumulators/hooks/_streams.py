"""Streams. The driver sees a micro-batch end in the function of foreachBatch, or by its commit."""

import uuid
from contextlib import ExitStack
from typing import Any

from parshall._base.errors import Error
from parshall.spark.accumulators import (
    _actions,
    _batches,
    _commits,
    _holds,
    _plans,
    _sites,
    _stores,
    _views,
)
from parshall.spark.compat import _private, _settings
from parshall.spark.compat._patches import Patches
from ._writers import Write, write_of

# Each of these sinks reads a micro-batch once.
_SINKS = {"avro", "csv", "json", "orc", "parquet", "text", "xml"}
_SINKS |= {"console", "delta", "kafka", "memory", "noop"}
_IN_FOREACH_BATCH = "apply it to the batch inside the function of foreachBatch"
_FUNCTION = "a function"


def _exact_uses(stream: Any) -> _plans.Uses:
    """A stream cannot be cached."""
    uses = _actions.uses_in(stream)
    _views.require_current(uses)
    for use in _holds.hazardous(uses):
        raise _plans.refusal(str(use.hazard), _IN_FOREACH_BATCH)
    return uses


def _classic_batches(original: Any, writer: Any, func: Any) -> Any:
    write = write_of(writer)
    if write is None:
        return original(writer, func)
    spark, uses = write.frame.sparkSession, _exact_uses(write.frame)
    session = _private.session_key(spark)
    write.settings["format"] = _FUNCTION

    def run(frame: Any, number: int) -> None:
        query = spark.sparkContext.getLocalProperty("sql.streaming.queryId")
        batch = _batches.Batch(session, _private.session_key(frame.sparkSession))
        store = uuid.uuid4().hex
        try:
            with _batches.running(query, number, batch):
                func(_plans.marked(frame, _plans.kept_by(store, uses)), number)
        finally:
            _stores.forget(store)

    return original(writer, run)


def _connect_batches(original: Any, writer: Any, func: Any) -> Any:
    if _sites.accumulators_of(func):
        raise Error(
            "on Spark Connect the function of foreachBatch runs on the server, and cannot add to "
            "the client's accumulator. Inside the function, attach batch.sparkSession, make the "
            "accumulator with that session, and store its value under the batch's id",
            "suite",
        )
    return original(writer, func)


def _require_commits(write: Write) -> None:
    if _private.is_connect(write.frame):
        raise _plans.refusal("Connect brings no reports from a stream", _IN_FOREACH_BATCH)
    if write.setting("continuous", "realtime"):
        raise _plans.refusal("this trigger has no micro-batches that end", "use another trigger")
    if (sink := write.format_of_table()) not in _SINKS:
        raise _plans.refusal(f"it is not known how {sink} reads a batch", _IN_FOREACH_BATCH)


def _start(original: Any, writer: Any, *args: Any, **kwargs: Any) -> Any:
    write = write_of(writer)
    if write is None or _actions.is_idle() or not (uses := _exact_uses(write.frame)):
        return original(writer, *args, **kwargs)
    spark = write.frame.sparkSession
    write.note(original, writer, *args, **kwargs)
    with ExitStack() as stack:
        # The stream's thread and its copy of the session begin as these are now.
        stack.enter_context(_settings.finishing_stages(spark))
        if any(_plans.calls(uses)):
            stack.enter_context(_settings.keeping_calls_in_place(spark))
        if write.format == _FUNCTION:
            return original(writer, *args, **kwargs)
        _require_commits(write)
        with _actions.preparing(_actions.query_of(write.frame)) as uses:
            run = _commits.Run(uses)
        stack.enter_context(_actions.tagging(spark, run.name, uses))
        try:
            query = original(writer, *args, **kwargs)
        except BaseException:
            run.end()
            raise
    run.follow(query)
    return query


def install(spark: Any, patches: Patches) -> None:
    writer = _private.classes_of(spark).stream_writer
    batches = _connect_batches if _private.is_connect(spark) else _classic_batches
    patches.wrap(writer, "foreachBatch", batches)
    for name in ("start", "toTable"):
        patches.wrap(writer, name, _start)
