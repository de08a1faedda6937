"""Makes each of PySpark's actions an Action, once a function has been given an accumulator."""

import contextlib
import functools
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from pyspark.errors import PySparkException
from pyspark.sql import functions

from .._errors import Error
from . import _accumulator, _actions, _batches, _plans, _private, _requests, _sites
from ._actions import Action
from ._patches import Patches

Uses = dict[str, list[_plans.Use]]

# The rest, such as take and first, call these.
_OF_FRAMES = (
    "collect count toArrow toPandas tail foreach foreachPartition checkpoint localCheckpoint "
    "approxQuantile corr cov"
)
_OF_WRITERS = "save saveAsTable insertInto csv jdbc json orc parquet text xml"
_OF_V2_WRITERS = "append create createOrReplace overwrite overwritePartitions replace"

_UNCACHE = re.compile(r"\s*uncache\s+table\s+(?:if\s+exists\s+)?(.*?)[;\s]*", re.IGNORECASE)
_RUNS_A_QUERY = re.compile(r"\b(insert|merge|update|delete|table)\b", re.IGNORECASE)


def _is_idle() -> bool:
    return not _accumulator.any_shipped() or _actions.current_name() is not None


def _uses_in(frame: Any) -> Uses:
    return _plans.uses_in_extended(_private.explained(frame, "extended"))


def _run(spark: Any, uses: Uses, call: Callable[[], Any]) -> Any:
    action = Action(spark, uses)
    with action.running():
        result = call()
    action.succeed()
    return result


def _of_frame(original: Any, frame: Any, *args: Any, **kwargs: Any) -> Any:
    call = functools.partial(original, frame, *args, **kwargs)
    return call() if _is_idle() else _run(frame.sparkSession, _uses_in(frame), call)


def _of_writer(original: Any, writer: Any, *args: Any, **kwargs: Any) -> Any:
    call = functools.partial(original, writer, *args, **kwargs)
    frame = getattr(writer, "_parshall_frame", None)
    if frame is None or _is_idle():
        return call()
    return _run(frame.sparkSession, _uses_in(frame), call)


def _new_writer(original: Any, frame: Any, *args: Any, **kwargs: Any) -> Any:
    writer = original(frame, *args, **kwargs)
    writer._parshall_frame = frame
    return writer


def _drained(limit: Any, frame: Any) -> Any:
    """The same rows in the same order, but a partition that is started is computed to its end."""
    try:
        uses = {} if frame.isStreaming else _uses_in(limit(frame, 2))
    except PySparkException:  # Connect reports a wrong query only at its action.
        return frame
    batch = _batches.current()
    is_hidden = batch is not None and batch.hides_sites and not frame.isStreaming
    if is_hidden or any(use.may_stop_early for its in uses.values() for use in its):
        return frame.sortWithinPartitions(functions.monotonically_increasing_id())
    return frame


def _to_local_iterator(original: Any, frame: Any, *args: Any, **kwargs: Any) -> Any:
    if _is_idle():
        return original(frame, *args, **kwargs)
    action = Action(frame.sparkSession, _uses_in(frame))

    def rows() -> Iterator[Any]:
        with action.running():
            rest = iter(original(frame, *args, **kwargs))
            first = list(islice(rest, 1))  # Connect sends the request only now.
        try:
            yield from first
            yield from rest
        except BaseException:
            action.fail()
            raise
        action.succeed()

    return rows()


def _sql(original: Any, spark: Any, sqlQuery: Any, *args: Any, **kwargs: Any) -> Any:  # noqa: N803
    """A command runs at once, and a query only at its action."""
    call = functools.partial(original, spark, sqlQuery, *args, **kwargs)
    if _is_idle() or not isinstance(sqlQuery, str):
        return call()
    if re.match(r"\s*clear\s+cache\b", sqlQuery, re.IGNORECASE):
        _actions.forget_caches(None)
    elif uncached := _UNCACHE.fullmatch(sqlQuery):
        with contextlib.suppress(PySparkException):  # There may be no such table.
            if spark.catalog.isCached(uncached[1]):
                _forget_cache_of(spark.table(uncached[1]))
        return call()
    uses: Uses = {}
    if _RUNS_A_QUERY.search(sqlQuery):
        explain = functools.partial(original, spark, f"EXPLAIN {sqlQuery}", *args, **kwargs)
        try:
            uses = _plans.uses_in(_run(spark, {}, lambda: explain().collect())[0][0])
        except PySparkException:  # The statement itself will say what is wrong, if anything.
            uses = {}
    for its in uses.values():
        _plans.require_exact(its)
    # Only sites that are cached need be named; the statement may not be one that runs the others.
    return _run(spark, {s: its for s, its in uses.items() if any(u.cache for u in its)}, call)


def _forget_cache_of(frame: Any) -> None:
    if _accumulator.any_shipped():
        _actions.forget_caches(_plans.outermost_caches(_private.physical_plan(frame)))


def _unpersist(original: Any, frame: Any, *args: Any, **kwargs: Any) -> Any:
    if _accumulator.any_shipped() and frame.storageLevel.useMemory | frame.storageLevel.useDisk:
        _forget_cache_of(frame)
    return original(frame, *args, **kwargs)


def _clear_cache(original: Any, catalog: Any) -> None:
    _actions.forget_caches(None)
    original(catalog)


def _uncache_table(original: Any, catalog: Any, tableName: str) -> None:  # noqa: N803
    if _accumulator.any_shipped() and catalog.isCached(tableName):
        _forget_cache_of(_private.session_of_catalog(catalog).table(tableName))
    original(catalog, tableName)


def _rdd(original: Any, frame: Any) -> Any:
    """Making it runs the stages before the last, and samples for a sort."""
    if _is_idle():
        return original(frame)
    plan = _private.physical_plan(frame)
    uses = _plans.uses_in(plan)
    if "AdaptiveSparkPlan" not in plan and any(u.is_sampled for its in uses.values() for u in its):
        raise Error(
            "without adaptive execution, the RDD of a sorted frame runs a function that uses an "
            "accumulator both when it is made and when it is used; cache the frame before the sort",
            "suite",
        )
    return _run(frame.sparkSession, uses, lambda: original(frame))


def _collect_rdd(original: Any, rdd: Any) -> Any:
    if _is_idle():
        return original(rdd)
    from pyspark.sql import SparkSession

    return _run(SparkSession.active(), {}, lambda: original(rdd))


def _classic_batches(original: Any, writer: Any, func: Any) -> Any:
    stream = getattr(writer, "_parshall_frame", None)
    if stream is None:  # The writer is older than attach.
        return original(writer, func)
    spark = stream.sparkSession
    session = _private.session_key(spark)
    hides_sites = _accumulator.any_shipped() and bool(_uses_in(stream))
    writer._parshall_has_actions = True

    def run(frame: Any, number: int) -> None:
        query = spark.sparkContext.getLocalProperty("sql.streaming.queryId")
        batch = _batches.Batch(session, _private.session_key(frame.sparkSession), hides_sites)
        with _batches.running(query, number, batch):
            func(frame, number)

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


def _start_stream(original: Any, writer: Any, *args: Any, **kwargs: Any) -> Any:
    stream = getattr(writer, "_parshall_frame", None)
    is_unseen = stream is not None and not hasattr(writer, "_parshall_has_actions")
    if is_unseen and _accumulator.any_shipped() and _uses_in(stream):
        raise Error(
            "this stream has a function that uses an accumulator, and Parshall cannot see its "
            "micro-batches end; apply it to the batch inside the function of foreachBatch",
            "suite",
        )
    return original(writer, *args, **kwargs)


def install(spark: Any, patches: Patches) -> None:
    classes = _private.classes_of(spark)
    frame, limit = classes.frame, classes.frame.limit

    def limited(original: Any, frame: Any, *args: Any, **kwargs: Any) -> Any:
        return original(frame if _is_idle() else _drained(limit, frame), *args, **kwargs)

    def peeking(original: Any, frame: Any, *args: Any, **kwargs: Any) -> Any:
        return _of_frame(original, frame if _is_idle() else _drained(limit, frame), *args, **kwargs)

    for owner, names, around in [
        (frame, _OF_FRAMES, _of_frame),
        (frame, "limit", limited),
        (frame, "show isEmpty", peeking),
        (frame, "toLocalIterator", _to_local_iterator),
        (frame, "unpersist", _unpersist),
        (frame, "writeTo mergeInto", _new_writer),
        (classes.writer, _OF_WRITERS, _of_writer),
        (classes.writer_v2, _OF_V2_WRITERS, _of_writer),
        (classes.merge_writer, "merge", _of_writer),
        (classes.stream_writer, "start toTable", _start_stream),
        (classes.catalog, "clearCache", _clear_cache),
        (classes.catalog, "uncacheTable", _uncache_table),
        (type(spark), "sql", _sql),
    ]:
        for name in names.split():
            patches.wrap(owner, name, around)
    for name in ("write", "writeStream"):
        stock = getattr(frame, name)
        getter = functools.partial(_new_writer, stock.fget)
        patches.set(frame, name, property(getter, doc=stock.__doc__))

    if _private.is_connect(spark):
        _private.receive_on_connect(
            patches, _actions.receive, _actions.current_name, _requests.in_flight
        )
        patches.wrap(classes.stream_writer, "foreachBatch", _connect_batches)
    else:
        from pyspark import RDD

        _private.receive_on_classic(_actions.receive)
        patches.wrap(classes.stream_writer, "foreachBatch", _classic_batches)
        patches.wrap(RDD, "collect", _collect_rdd)
        rdd = functools.cached_property(functools.partial(_rdd, frame.rdd.func))
        rdd.__set_name__(frame, "rdd")
        patches.set(frame, "rdd", rdd)
