from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import get_close_matches

from parshall._base.errors import Error
from parshall._base.values import Value
from parshall._sources.data import ArrowStream

DATA = "data"


@dataclass(frozen=True, kw_only=True)
class Query:
    """The library's SqlQuery and SqlTables."""

    text: str
    params: dict[str, Value]
    conditions: list[str]
    now: int
    threads: int
    memory_limit: int
    spill_directory: bytes
    tables: list[str]
    columns_of: Callable[[str], list[str]]
    refused: Callable[[str, list[str]], list[str]]
    select: Callable[[str, list[str]], ArrowStream]

    def tables_among(self, lower_names: Iterable[str]) -> list[str]:
        wanted = set(lower_names)
        return told_apart([table for table in self.tables if table.lower() in wanted], "tables")


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """The end of a message, which is empty if no name is near."""
    spelt = {each.lower(): each for each in known}
    near = get_close_matches(name.lower(), spelt, n=1)
    return f"; did you mean {spelt[near[0]]!r}?" if near else ""


def told_apart(names: list[str], what: str) -> list[str]:
    """The same names, unless SQL would take one for another."""
    seen: dict[str, str] = {}
    for name in names:
        if name.lower() in seen:
            raise Error(
                f"a query cannot tell the {what} {seen[name.lower()]!r} and {name!r} apart", "suite"
            )
        seen[name.lower()] = name
    return names
