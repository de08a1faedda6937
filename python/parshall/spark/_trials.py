"""Gives Spark's analyzer several forms of one query, and takes the first that it accepts."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from pyspark.sql import DataFrame

from ._struct_text import _tentatively

T = TypeVar("T")


def accepted(make: Callable[[], DataFrame | None]) -> DataFrame | None:
    with _tentatively():
        frame = make()
        _ = frame is None or frame.schema  # Connect analyses a query only when it is asked.
        return frame
    return None


def first_accepted(make: Callable[[T], DataFrame], forms: Iterable[T]) -> DataFrame:
    """The last form's error is raised."""
    *earlier, last = forms
    for form in earlier:
        if (frame := accepted(lambda: make(form))) is not None:  # noqa: B023
            return frame
    return make(last)
