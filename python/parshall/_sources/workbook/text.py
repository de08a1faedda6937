"""Writes a sheet's values as delimited text. Text is always in quotes, and nothing else is."""

from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from .grid import Grid, Unknown, cell_name

# The separators that the library's workbook.h expects.
_DELIMITER, _NEWLINE = "\x1f", "\x1e"
# From 2**53 a double has gaps between whole numbers, and no column of integers goes past 38 digits.
_LONG, _TOO_LONG = 2.0**53, 1e38


class Sheet(NamedTuple):
    """A sheet as text, with the fields of the library's internal::Sheet."""

    name: str
    text: str = ""
    is_cut: bool = False
    has_unknown: bool = False
    rows: int = 0
    values: int = 0
    texts: int = 0


def sheet_of(grid: Grid) -> Sheet:
    lines: list[str] = []
    rows = values = texts = 0
    has_unknown = False
    fractions: dict[int, bool] = {}

    def has_fractions(column: int) -> bool:
        if column not in fractions:
            cells = (row[column] for row in grid.rows.values())
            fractions[column] = any(isinstance(n, float) and not n.is_integer() for n in cells)
        return fractions[column]

    for number, row in sorted(grid.rows.items()):
        cells = []
        for column, value in enumerate(row):
            if isinstance(value, str):
                texts += value != ""
                cells.append(value and '"' + value.replace('"', '""') + '"')
            elif isinstance(value, float):
                is_long = _LONG <= abs(value) < _TOO_LONG and not has_fractions(column)
                cells.append(_digits(value) if is_long else _number(value))
            elif isinstance(value, Unknown):
                has_unknown = True
                cells.append(f'"{value.value}{cell_name(number, grid.left + column)}"')
            else:
                cells.append(_other(value))
        if filled := len(cells) - cells.count(""):
            lines += [""] * (number - len(lines))
            lines.append(_DELIMITER.join(cells))
            rows, values = rows + 1, values + filled
    text = _NEWLINE.join([*lines, ""])
    return Sheet(grid.name, text, grid.is_cut, has_unknown, rows, values, texts)


def _number(value: float) -> str:
    return str(int(value)) if value.is_integer() and abs(value) < _LONG else str(value)


def _digits(value: float) -> str:
    """The digits that were typed, and not those of the nearest double."""
    return str(int(Decimal(str(value))))


def _other(value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    return value.isoformat(" ") if isinstance(value, datetime) else str(value)
