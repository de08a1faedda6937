"""Makes each action of a frame an Action, once a function has been given an accumulator."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from types import ModuleType
from typing import Any

from pyspark.errors import PySparkException
from pyspark.sql import DataFrame

from parshall.spark.accumulators import _accumulator, _caches, _plans
from parshall.spark.accumulators._actions import Action, acting, is_idle, query_of, uses_in
from parshall.spark.accumulators._holds import Query
from parshall.spark.compat import _private
from parshall.spark.compat._patches import Patches
from parshall.spark.plan import _order, _paths

# The rest call these.
_OF_FRAMES = "collect count toArrow toPandas approxQuantile corr cov"
# These run jobs of their own, and on Connect do so whenever their result is analysed.
_SELF_PLANNING = "crosstab transpose"
_OF_ML = [("base", "Estimator", "fit"), ("evaluation", "Evaluator", "evaluate")]


def of_frame(original: Any, frame: Any, *args: Any, is_peek: bool = False, **kwargs: Any) -> Any:
    if is_idle():
        return original(frame, *args, **kwargs)
    with acting(query_of(frame), is_peek=is_peek) as uses:
        return original(_private.unplanned(frame) if uses else frame, *args, **kwargs)


def _before_limit(limit: Any, frame: Any, *, is_last: bool) -> Any:
    """A limit that `is_last` in its query takes the partitions in their order."""
    try:
        uses = {} if is_idle() or frame.isStreaming else uses_in(limit(frame, 2))
    except PySparkException:  # Connect reports a wrong query only at its action.
        return frame
    if uses and not is_last and _order.hides_a_sort(frame):
        return _order.sorted_again(frame)
    is_cut_short = any(use.hazard == _paths.LIMITED for use in _plans.each(uses))
    return _order.drained(frame) if is_cut_short else frame


def _checkpoint(original: Any, frame: Any, eager: bool = True, *args: Any, **kwargs: Any) -> Any:
    """A lazy one would hide its sites from the plan of the action that runs them."""
    eager = eager or (not is_idle() and bool(uses_in(frame)))
    return of_frame(original, frame, eager, *args, **kwargs)


def on_checkpoints(original: Any, *args: Any, **kwargs: Any) -> Any:
    """Gives checkpoints to a method that may read its frame any number of times, and in part."""

    def counted(value: Any) -> Any:
        has_sites = isinstance(value, DataFrame) and not is_idle() and not value.isStreaming
        return value.localCheckpoint() if has_sites and uses_in(value) else value

    return original(*map(counted, args), **{key: counted(v) for key, v in kwargs.items()})


def iterated(query: Query, start: Callable[[], Iterable[Any]]) -> Iterator[Any]:
    action = Action(query)
    with action.running():
        rest = iter(start())
        first = list(islice(rest, 1))  # Connect sends the request only now.
    try:
        yield from chain(first, rest)
    except BaseException:
        action.fail()
        raise
    action.succeed()


def _to_local_iterator(original: Any, frame: Any, *args: Any, **kwargs: Any) -> Any:
    if is_idle() or not uses_in(frame):
        return original(frame, *args, **kwargs)
    return iterated(query_of(frame), lambda: original(_private.unplanned(frame), *args, **kwargs))


def _caching(change: Any, original: Any, frame: Any, *args: Any, **kwargs: Any) -> Any:
    call = partial(original, frame, *args, **kwargs)
    return call() if is_idle() else change(frame, call)


def _install_ml(patches: Patches, kind: str, method: str, module: ModuleType) -> None:
    patches.wrap(getattr(module, kind), method, on_checkpoints)


def install(spark: Any, patches: Patches) -> None:
    frame = _private.classes_of(spark).frame
    limit = frame.limit

    def limited(original: Any, frame: Any, *args: Any, **kwargs: Any) -> Any:
        return original(_before_limit(limit, frame, is_last=False), *args, **kwargs)

    def take(_: Any, frame: Any, num: int) -> Any:
        return limit(_before_limit(limit, frame, is_last=True), num).collect()

    def peeking(original: Any, frame: Any, *args: Any, **kwargs: Any) -> Any:
        frame = _before_limit(limit, frame, is_last=True)
        return of_frame(original, frame, *args, is_peek=True, **kwargs)

    def displayed(original: Any, frame: Any) -> Any:
        is_eager = "spark.sql.repl.eagerEval.enabled"
        if _accumulator.any_shipped() and frame.sparkSession.conf.get(is_eager).lower() == "true":
            return peeking(original, frame)
        return original(frame)

    patches.wrap_each(
        (frame, _OF_FRAMES, of_frame),
        (frame, _private.private_actions(frame), of_frame),
        (frame, "limit offset", limited),
        (frame, "take", take),
        (frame, "tail", partial(of_frame, is_peek=True)),
        (frame, "show isEmpty", peeking),
        (frame, "__repr__ _repr_html_", displayed),
        (frame, "checkpoint localCheckpoint", _checkpoint),
        (frame, _SELF_PLANNING, on_checkpoints),
        (type(spark.read), "json csv xml", on_checkpoints),
        (frame, "toLocalIterator", _to_local_iterator),
        (frame, "cache persist", partial(_caching, _caches.begin)),
        (frame, "unpersist", partial(_caching, _caches.end)),
    )
    for module, kind, method in _OF_ML:
        patches.when_imported(f"pyspark.ml.{module}", partial(_install_ml, patches, kind, method))
