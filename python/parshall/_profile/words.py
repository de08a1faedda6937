"""A profile's metrics in words, for its text and its page alike."""

from __future__ import annotations

from ctypes import c_float
from datetime import datetime
from decimal import Decimal
from typing import TYPE_CHECKING

from parshall._base.text import counted, percent, printable
from parshall._base.values import Value

if TYPE_CHECKING:
    from .profile import ColumnProfile, Profile

ESTIMATE = "~"
LEGEND = f"{ESTIMATE} marks an estimate: the column has over 1,000 distinct values."


def shown(value: Value, longest: int = 40) -> str:
    """Strings are quoted, so that blanks and the empty string show."""
    match value:
        case bool():
            return str(value).lower()
        case float():
            # A float32 of 0.1 would otherwise show as 0.10000000149.
            short = f"{value:.7g}"
            is_single = not value.is_integer() and c_float(float(short)).value == value
            return short if is_single else f"{value:.12g}"
        case Decimal():
            return f"{value:f}"
        case datetime():
            return value.replace(tzinfo=None).isoformat(" ").removesuffix(" 00:00:00")
        case str():
            cut = value if len(value) <= longest else value[: longest - 1] + "…"
            return "'" + printable(cut).replace("\n", "\\n") + "'"
    return str(value)


def rounded(value: float) -> str:
    return f"{value:.0f}" if 1e6 <= abs(value) < 1e15 else f"{value:.6g}"


def mark(column: ColumnProfile) -> str:
    return ESTIMATE if column.estimated else ""


def null_share(column: ColumnProfile) -> float:
    return column.nulls / (column.count + column.nulls or 1)


def nulls(column: ColumnProfile) -> str:
    return f"{column.nulls:,} ({percent(null_share(column))})" if column.nulls else "0"


def distinct(column: ColumnProfile) -> str:
    return "" if column.distinct is None else f"{mark(column)}{column.distinct:,}"


def span(column: ColumnProfile, longest: int = 24) -> str:
    if column.min is None:
        return ""
    low, high = shown(column.min, longest), shown(column.max, longest)
    return low if column.min == column.max else f"{low} to {high}"


def lengths(column: ColumnProfile) -> str:
    if column.lengths is None:
        return ""
    low, high, mean = column.lengths
    noun = {"string": "character", "binary": "byte"}.get(column.type, "element")
    most = counted(high, noun)
    return most if low == high else f"{low:,} to {most}, {mean:,.1f} on average"


def oddities(column: ColumnProfile) -> list[str]:
    found = []
    if column.placeholders:
        found.append(f"{counted(column.placeholders, 'null')} written as NA or its like")
    if column.misfits:
        examples = ", ".join(map(shown, column.misfit_examples))
        cells = f"{counted(column.misfits, 'cell')} of another type"
        found.append(f"{cells}, such as {examples}" if examples else cells)
    if column.nans:
        found.append(f"{column.nans:,} NaN")
    if column.infinities:
        found.append(f"{column.infinities:,} infinite")
    return found


def repeated(column: ColumnProfile, most: int) -> list[tuple[Value, int]]:
    """Among many values that each occur once, none is frequent."""
    few = (column.distinct or 0) <= most
    return [(value, count) for value, count in column.frequent[:most] if few or count > 1]


def size(profile: Profile) -> str:
    return f"{counted(profile.rows, 'row')}, {counted(len(profile.columns), 'column')}"
