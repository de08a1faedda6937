"""The query of a statement, if it calls a UDF that holds accumulators, as a frame to hold."""

import contextlib
import uuid
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from pyspark.sql import DataFrame

from parshall.spark.accumulators import _views
from parshall.spark.compat._tentative import accepted
from parshall.spark.plan import _marks
from parshall.spark.sql._words import Statement
from . import _udfs

# Takes a text, and by name the frames that it reads as views.
Run = Callable[..., DataFrame]


def frame_of(spark: Any, run: Run, text: str) -> DataFrame:
    if not _udfs.has_calls(spark, text):
        return run(text)
    statement = Statement(text)
    # One that Spark would run twice becomes a frame, which can be held.
    for name, opening, closing in statement.repeated_tables():
        if _is_movable(spark, statement, statement.part(opening, closing)):
            alone = (
                f"{statement.part(0, closing + 1)} SELECT * FROM {statement.part(name, name + 1)}"
            )
            if (frame := accepted(partial(frame_of, spark, run, alone))) is not None:
                view = _new_view()
                rest = statement.reading(view, name, opening, closing)
                return frame_of(spark, partial(run, **{view: frame}), rest)
    return _udfs.frame_of(spark, run, [text])


def _is_movable(spark: Any, statement: Statement, query: str) -> bool:
    """Parameters that go by position would lose theirs."""
    return _udfs.has_calls(spark, query) and all(w.text != "?" for w in statement.words)


def _new_view() -> str:
    return f"parshall_query_{uuid.uuid4().hex}"


@contextlib.contextmanager
def query_in_a_view(spark: Any, run: Run, statement: Statement) -> Iterator[str]:
    """The statement, reading the calls of its query from a frame, which can be cached."""
    head, query, tail = statement.around_query()
    is_movable = _is_movable(spark, statement, query)
    frame = accepted(partial(frame_of, spark, run, query)) if is_movable else None
    if frame is None:
        yield statement.text
        return
    view = _new_view()
    frame.createTempView(view)
    try:
        yield f"{head}SELECT * FROM {view} {tail}"
    finally:
        spark.catalog.dropTempView(view)


def with_query_covered(spark: Any, run: Run, statement: Statement, view: str) -> str:
    """The text of a statement that makes a view, with its query's calls beneath a cover."""
    head, query, tail = statement.around_query()
    for form in _udfs.FORMS if _udfs.has_calls(spark, query) else []:
        numbered = _udfs.rewritten(spark, query, form)
        if (frame := accepted(partial(run, numbered))) is not None:
            cover = _marks.new_cover()
            covered = _marks.covered_text(numbered, _marks.with_usual_names(frame).columns, cover)
            _views.note_text(spark, view, cover)
            _udfs.note_view(spark, query, cover)
            return f"{head}{covered} {tail}"
    return statement.text
