"""Streams. Only the function of foreachBatch lets the driver see a micro-batch end."""

import uuid
from typing import Any

from .._errors import Error
from . import _actions, _batches, _keepers, _plans, _private, _sites
from ._action_hooks import frame_of
from ._patches import Patches


def _uses_in(stream: Any) -> _plans.Uses:
    return _actions.uses_in(stream) if stream is not None else {}


def _classic_batches(original: Any, writer: Any, func: Any) -> Any:
    stream = frame_of(writer)
    if stream is None:
        return original(writer, func)
    spark, uses = stream.sparkSession, _uses_in(stream)
    session = _private.session_key(spark)
    _plans.require_exact(uses)
    writer._parshall_has_actions = True

    def run(frame: Any, number: int) -> None:
        query = spark.sparkContext.getLocalProperty("sql.streaming.queryId")
        batch = _batches.Batch(session, _private.session_key(frame.sparkSession))
        keeper = uuid.uuid4().hex
        try:
            with _batches.running(query, number, batch):
                func(_plans.marked(frame, _plans.kept_by(keeper, uses)), number)
        finally:
            _keepers.forget(keeper)

    return original(writer, run)


def _connect_batches(original: Any, writer: Any, func: Any) -> Any:
    if _sites.holds_accumulators(func):
        raise Error(
            "on Spark Connect the function of foreachBatch runs on the server, and cannot add to "
            "the client's accumulator. Inside the function, attach batch.sparkSession, make the "
            "accumulator with that session, and store its value under the batch's id",
            "suite",
        )
    return original(writer, func)


def _start(original: Any, writer: Any, *args: Any, **kwargs: Any) -> Any:
    if not hasattr(writer, "_parshall_has_actions") and _uses_in(frame_of(writer)):
        raise Error(
            "this stream has a function that uses an accumulator, and Parshall cannot see its "
            "micro-batches end; apply it to the batch inside the function of foreachBatch",
            "suite",
        )
    return original(writer, *args, **kwargs)


def install(spark: Any, patches: Patches) -> None:
    writer = _private.classes_of(spark).stream_writer
    batches = _connect_batches if _private.is_connect(spark) else _classic_batches
    patches.wrap(writer, "foreachBatch", batches)
    for name in ("start", "toTable"):
        patches.wrap(writer, name, _start)
