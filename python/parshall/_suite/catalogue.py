"""The kinds of check and their keys, from which every description of them is made."""

from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

from parshall import _core

# The library's forms, and "any" for a key of a user's check whose type is not known.
Form = Literal["text", "texts", "number", "flag", "bound", "span", "values", "mapping", "any"]
_IN_WORDS: dict[Form, str] = {
    "text": "text",
    "texts": "a list of names",
    "number": "a number",
    "flag": "true or false",
    "bound": "a bound",
    "span": "a span",
    "values": "a list",
    "mapping": "a mapping",
    "any": "any value",
}


class Key(NamedTuple):
    name: str
    form: Form
    doc: str
    required: bool = False
    choices: tuple[str, ...] = ()  # The first is the default.

    @property
    def takes(self) -> str:
        if len(self.choices) < 2:
            return _IN_WORDS[self.form]
        return f"{', '.join(self.choices[:-1])} or {self.choices[-1]}"


class Kind(NamedTuple):
    name: str
    doc: str
    judges_rows: bool
    keys: tuple[Key, ...]
    common_keys: tuple[Key, ...]
    example: str = ""
    package: str = ""  # Empty for a check that is built in.
    columns_are_optional: bool = False

    @property
    def all_keys(self) -> dict[str, Key]:
        own = {key.name: key for key in self.keys}
        return own | {key.name: key for key in self.common_keys if key.name not in own}


@cache
def common_keys(judges_rows: bool) -> tuple[Key, ...]:
    return tuple(map(Key._make, _core.common_keys(judges_rows)))


def shared_keys() -> dict[str, Sequence[Key]]:
    """The keys that checks share, under the titles by which they are listed."""
    of_rows = [key for key in common_keys(True) if key not in common_keys(False)]
    return {"Keys of every check": common_keys(False), "Keys of every row check": of_rows}


@cache
def built_in_kinds() -> dict[str, Kind]:
    return {
        name: Kind(
            name, doc, rows, tuple(map(Key._make, keys)), common_keys(rows), example, "", optional
        )
        for name, doc, rows, keys, example, optional in _core.check_kinds()
    }
