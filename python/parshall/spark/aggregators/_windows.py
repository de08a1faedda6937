"""Over a window an aggregator is a grouped Arrow UDF.

Spark cannot plan one beside a grouped pandas UDF over the same window, and calls that its own bug.
"""

import re
import threading
from collections.abc import Callable
from typing import Any

from pyspark.sql import DataFrame

from parshall._base.errors import Error
from parshall.spark.compat import _private
from parshall.spark.compat._patches import Patches

# A window in SQL text, and as classic and Connect print a Column.
_WINDOW = re.compile(r"\b(over|WindowExpression)\b", re.IGNORECASE)

_in_use = threading.Event()


def install(session_class: type, frame_class: type, patches: Patches) -> None:
    patches.wrap(session_class, "sql", _planned)
    for verb in ("select", "selectExpr", "withColumn", "withColumns"):
        patches.wrap(frame_class, verb, _planned)


def note_use() -> None:
    """No frame is planned early until an aggregator has been used."""
    _in_use.set()


def _planned(verb: Callable[..., DataFrame], owner: Any, /, *args: Any, **kwargs: Any) -> DataFrame:
    if not _in_use.is_set() or not _WINDOW.search(repr([args, kwargs])):
        return verb(owner, *args, **kwargs)
    try:
        frame = verb(owner, *args, **kwargs)
    except Exception as error:  # A command is planned at once.
        _refuse_if_mixed(error)
        raise
    try:
        _private.explained(frame, "simple")
    except Exception as error:  # Any other error is left for the action to raise.
        _refuse_if_mixed(error)
    return frame


def _refuse_if_mixed(error: Exception) -> None:
    if "same eval type" in str(error):
        raise Error(
            "Spark cannot run an aggregator or an arrow_udf beside a pandas_udf over the same "
            "window; write the pandas_udf as an arrow_udf, or compute it in another frame and join",
            "suite",
        ) from None
