"""Rows as a table of text."""

import unicodedata
from collections.abc import Sequence
from typing import Any

from parshall._base.text import printable


def _text(value: Any) -> str:
    match value:
        case None:
            return "NULL"
        case bool():
            return str(value).lower()
        case tuple():
            return "{" + ", ".join(map(_text, value)) + "}"
        case list():
            return "[" + ", ".join(map(_text, value)) + "]"
        case dict():
            return "{" + ", ".join(f"{_text(k)} -> {_text(v)}" for k, v in value.items()) + "}"
    return str(value)


def _escaped(text: str) -> str:
    return printable(text).replace("\n", "\\n")


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def table_text(names: Sequence[str], rows: Sequence[Sequence[Any]], most: int) -> str:
    """A cell is cut to `most` characters, unless that is 0."""

    def cell(value: Any) -> str:
        text = _escaped(_text(value))
        return text[: max(most - 3, 1)] + "..." if 0 < most < len(text) else text

    lines = [[*map(_escaped, names)], *([*map(cell, row)] for row in rows)]
    widths = [max(3, *map(_width, column)) for column in zip(*lines, strict=True)]
    rule = "+" + "+".join("-" * width for width in widths) + "+"
    texts = [
        "|" + "|".join(" " * (w - _width(c)) + c for c, w in zip(line, widths, strict=True)) + "|"
        for line in lines
    ]
    return "\n".join([rule, texts[0], rule, *texts[1:], rule])
