"""What is behind temporary views. A query on Connect names a view, and has no part of its plan that
could be cached. A view that is made in SQL has the functions that were registered then.
"""

import functools
from typing import Any

from parshall.spark.compat import _private
from parshall.spark.compat._patches import Patches
from . import _accumulator, _plans

_frames: dict[tuple[str, str], Any] = {}
_covers: dict[str, tuple[str, str]] = {}
_outdated: dict[str, str] = {}  # By cover, the function that has been replaced or dropped.


def note_text(spark: Any, name: str, cover: str) -> None:
    """Records a view that is about to be made in SQL."""
    _covers[cover] = _private.session_key(spark), name


def outdate(covers: list[str], function: str) -> None:
    _outdated.update(dict.fromkeys(covers, function))


def require_current(uses: _plans.Uses) -> None:
    """Spark would look a plain function up again, whereas a view's calls have been rewritten."""
    for use in _plans.each(uses):
        if use.frame and (function := _outdated.get(use.frame)):
            raise _plans.refusal(
                f"{function} has been replaced or dropped since the view {_covers[use.frame][1]} "
                "was made",
                "make the view again",
            )


def frame_marked(spark: Any, mark: str) -> Any:
    session = _private.session_key(spark)
    if mark in _covers and _covers[mark][0] == session:
        return spark.table(_covers[mark][1])
    frames = (frame for (its, _), frame in list(_frames.items()) if its == session)
    return _private.part_marked(frames, mark)


def forget(spark: Any, name: str) -> None:
    _frames.pop((_private.session_key(spark), name.replace("`", "").lower()), None)


def _create(prefix: str, original: Any, frame: Any, name: str) -> None:
    original(frame, name)
    if _accumulator.any_shipped():
        _frames[_private.session_key(frame.sparkSession), prefix + name.lower()] = frame


def _drop(prefix: str, original: Any, catalog: Any, viewName: str) -> Any:  # noqa: N803
    forget(_private.session_of_catalog(catalog), prefix + viewName)
    return original(catalog, viewName)


def install(spark: Any, patches: Patches) -> None:
    classes = _private.classes_of(spark)
    for kind, prefix in ("TempView", ""), ("GlobalTempView", "global_temp."):
        for verb in ("create", "createOrReplace"):
            patches.wrap(classes.frame, verb + kind, functools.partial(_create, prefix))
        patches.wrap(classes.catalog, f"drop{kind}", functools.partial(_drop, prefix))
