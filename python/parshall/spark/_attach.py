"""attach and detach. PySpark's classes are changed while any session of their kind is attached."""

import functools
import threading
from collections.abc import Callable
from typing import Any

from .._accumulator import Accumulator
from .._accumulator_rules import Merge
from . import (
    _action_hooks,
    _actions,
    _batches,
    _expressions,
    _group_hooks,
    _operator_hooks,
    _pivot_hooks,
    _private,
    _requests,
    _sql_hooks,
    _stream_hooks,
    _struct_text,
    _text_calls,
    _udf_hooks,
    _views,
    _writer_hooks,
)
from ._accumulator import SparkAccumulator
from ._patches import Patches

_lock = threading.RLock()
_attached: dict[str, Any] = {}  # By key, as Spark makes more than one object for a session.
_patches: dict[type, Patches] = {}


def attach(spark: Any) -> None:
    if not hasattr(type(spark), "getActiveSession"):
        raise TypeError(f"expected a SparkSession, not {spark!r}")
    with _lock:
        _private.require(spark)
        if type(spark) not in _patches:
            patches = Patches()
            try:
                _install(spark, patches)
            except BaseException as error:
                patches.undo()
                if isinstance(error, AttributeError | ImportError):
                    raise _private.unsupported(f"where {error}") from error
                raise
            _patches[type(spark)] = patches
        if _key(spark) not in _attached:
            _struct_text.register(spark)
            _attached[_key(spark)] = spark


def _install(spark: Any, patches: Patches) -> None:
    patches.set(type(spark), "accumulator", property(_accumulator_of))
    # First, and so innermost: a UDF's call is placed once, before a struct function repeats it.
    _expressions.install(spark, patches)
    _action_hooks.install(spark, patches)
    _writer_hooks.install(spark, patches)
    _sql_hooks.install(spark, patches)
    _stream_hooks.install(spark, patches)
    _pivot_hooks.install(spark, patches)
    _operator_hooks.install(spark, patches)
    _udf_hooks.install(spark, patches)
    _group_hooks.install(spark, patches)
    _text_calls.install(spark, patches)
    if _private.is_connect(spark):
        _private.defer_checkpoint_releases()  # Innermost, so that detach leaves it in place.
        _views.install(spark, patches)
        _private.receive_on_connect(patches, _actions.receive, _actions.current_tag)
    else:
        from . import _rdd_hooks  # A client of Connect alone has no RDD to import.

        _rdd_hooks.install(spark, patches)
        _private.receive_on_classic(_actions.receive)


def detach(spark: Any) -> None:
    with _lock:
        # A session that has been stopped cannot be asked for its key.
        known = [key for key, session in _attached.items() if session is spark]
        key = known[0] if known else _key(spark)
        if _attached.pop(key, None) is not None:
            _requests.wait_for_reports(key)  # Nothing will listen for them afterwards.
            _struct_text.unregister(spark)
        if not any(type(session) is type(spark) for session in _attached.values()):
            _patches.pop(type(spark), Patches()).undo()


def _key(spark: Any) -> str:
    return _batches.owner(_private.session_key(spark))


def _accumulator_of(spark: Any) -> Callable[..., Accumulator]:
    if _key(spark) not in _attached:
        raise AttributeError("this session has no accumulator; call parshall.attach(spark) first")
    return functools.partial(_accumulator, spark)


def _accumulator(
    spark: Any, name: str, zero: Any = 0, merge: Merge | None = None, combine: Merge | None = None
) -> Accumulator:
    """Counts what UDFs add, once for each successful action of this session."""
    _private.require_own_session()
    return SparkAccumulator(spark, name, zero, merge, combine)
