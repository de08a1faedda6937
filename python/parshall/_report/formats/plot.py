"""Where a check's values go in its plot, which the template draws as SVG."""

from collections.abc import Sequence
from typing import NamedTuple

from parshall._base.text import moment, percent
from parshall._report.entry import Entry


class Point(NamedTuple):
    """`x` and `y` are from 0 to 1, with 0 at the left and at the top."""

    x: float
    y: float
    entry: Entry


class Plot(NamedTuple):
    points: list[Point]
    what: str
    top: str
    bottom: str
    first: str
    last: str


def _height(entry: Entry) -> float | None:
    if entry.judged_rows:
        return (entry.failed_rows or 0) / entry.judged_rows
    return entry.figure if entry.failed_groups is None else entry.failed_groups


def _what(entry: Entry) -> str:
    if entry.judged_rows:
        return "Share of rows that failed"
    return "Value" if entry.failed_groups is None else "Groups that failed"


def _labels(high: float, low: float) -> tuple[str, str]:
    """Short, but apart if the numbers are."""
    digits = len(str(int(max(abs(high), abs(low)))))
    digits = max(digits, 4) if digits < 13 else 4
    while digits < 12 and high != low and f"{high:.{digits}g}" == f"{low:.{digits}g}":
        digits += 1
    return f"{high:,.{digits}g}", f"{low:,.{digits}g}"


def _share(value: float, low: float, high: float) -> float:
    # Halved, as the difference of two doubles may not be one.
    span = high / 2 - low / 2
    return (value / 2 - low / 2) / span if span else 0.5


def plot_of(entries: Sequence[Entry]) -> Plot | None:
    """Plots entries that are in the order of time, if two are of the latest one's kind."""
    shown = [(entry, height) for entry in entries if (height := _height(entry)) is not None]
    shown = [(entry, height) for entry, height in shown if _what(entry) == _what(shown[-1][0])]
    if len(shown) < 2:
        return None
    first, last = shown[0][0], shown[-1][0]
    low, high = min(height for _, height in shown), max(height for _, height in shown)
    points = [
        Point(_share(entry.time, first.time, last.time), 1 - _share(height, low, high), entry)
        for entry, height in shown
    ]
    top, bottom = (percent(high), percent(low)) if last.judged_rows else _labels(high, low)
    return Plot(points, _what(last), top, bottom, moment(first.time), moment(last.time))
