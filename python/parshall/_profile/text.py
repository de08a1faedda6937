"""A profile as a table for a terminal."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from parshall._base.text import one_line
from . import words
from .words import shown

if TYPE_CHECKING:
    from rich.console import Console

    from .profile import ColumnProfile, Profile

_BLOCKS = " ▁▂▃▄▅▆▇█"
_ASCII_BLOCKS = " .:-=+*%#"


def _lines(column: "ColumnProfile", blocks: str) -> Iterator[str]:
    mark = words.mark(column)
    mean = (
        ""
        if column.mean is None or column.min == column.max
        else f", mean {words.rounded(column.mean)}"
    )
    yield words.span(column) + mean
    if column.distinct and column.distinct > 1 and column.quantiles:
        quartiles = (mark + shown(column.quantiles[percent]) for percent in (25, 50, 75))
        yield f"quartiles {', '.join(quartiles)}"
    if len(column.histogram) > 1:
        highest = max(of.count for of in column.histogram)
        heights = (math.ceil(8 * of.count / highest) for of in column.histogram)
        yield f"{mark}|{''.join(blocks[height] for height in heights)}|"
    yield words.lengths(column)
    if frequent := words.repeated(column, 3):
        listed = (f"{shown(value, 24)} ({mark}{count:,})" for value, count in frequent)
        yield f"most often {', '.join(listed)}"


def draw_profile(profile: "Profile", console: "Console") -> None:
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="bold")
    table.add_column("Column", overflow="fold", max_width=max(16, console.width // 5))
    table.add_column("Type", overflow="fold")
    table.add_column("Nulls", justify="right", overflow="fold")
    table.add_column("Distinct", justify="right", no_wrap=True)
    table.add_column("Values", overflow="fold")
    blocks = _BLOCKS if console.encoding.startswith("utf") else _ASCII_BLOCKS
    for column in profile.columns:
        lines = [Text(line) for line in _lines(column, blocks) if line]
        lines += [Text(line, "yellow") for line in words.oddities(column)]
        name = Text(one_line(column.name), "bold")
        cells = column.type, words.nulls(column), words.distinct(column)
        table.add_row(name, *map(Text, cells), Text("\n").join(lines))
    console.print(table)
    console.print()
    for note in profile.notes:
        console.print(Text(f"Note: {one_line(note)}"))
    if any(column.estimated for column in profile.columns):
        console.print(Text(words.LEGEND))
    console.print(Text(words.size(profile)))
