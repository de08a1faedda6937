"""One item of a suite's checks, for those that Python reads before the library does."""

import json
import warnings
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from parshall._base.errors import Error

Fields = dict[str, Any]


class Place(NamedTuple):
    """Where an item is in its suite, worded as the library words its own places."""

    number: int
    file: str = ""
    line: int = 0

    def error(self, message: str) -> Error:
        in_file = f"{self.file}, line {self.line}, " if self.file else ""
        return Error(f"{in_file}check {self.number}: {message}", "suite")

    def warn(self, message: str) -> None:
        text = f"check {self.number}: {message}"
        warnings.warn_explicit(text, UserWarning, self.file or "<suite>", self.line, "parshall")


def fields_of(text: str, place: Place, parse_float: Callable[[str], object]) -> Fields:
    def once_each(pairs: list[tuple[str, object]]) -> Fields:
        fields: Fields = {}
        for key, value in pairs:
            if key in fields:
                raise place.error(f"the key {key!r} is given twice")
            fields[key] = value
        return fields

    fields: Fields = json.loads(
        text, object_pairs_hook=once_each, parse_float=parse_float, parse_constant=parse_float
    )
    return fields


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The one of `known` that `word` may be a misspelling of."""
    from difflib import get_close_matches

    return next(iter(get_close_matches(word.lower(), sorted(known), n=1, cutoff=0.8)), None)
