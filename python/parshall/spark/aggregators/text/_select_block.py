"""One SELECT with its clauses, and the keys by which it groups."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from parshall.spark.sql._tree import Node, follows_operand, render, split, walk, words

# Gives the names of a query's columns, or None if Spark refuses it.
Analyse = Callable[[str], list[str] | None]

GROUPING_ID = "grouping_id()"

_CLAUSE = re.compile(
    r"(from|where|having|qualify|limit|offset|window(?= \S+ as)"
    r"|(?:group|order|sort|cluster|distribute)(?= by\b))\b"
)
_LAST_WORDS = {"end", "null", "true", "false", "unknown"}
_UNIT = re.compile(r"(year|month|week|day|hour|minute|(milli|micro)?second)s?")


class Item(NamedTuple):
    expression: list[Node]
    alias: str | None


def item_of(nodes: list[Node]) -> Item:
    at = len(nodes) - 1
    if words(nodes, at - 1) == "as":
        return Item(nodes[:-2], nodes[at].name)
    if not follows_operand(nodes, at) or not nodes[at].name or nodes[at].word in _LAST_WORDS:
        return Item(nodes, None)
    if _UNIT.fullmatch(nodes[at].word) and any(node.word == "interval" for node in nodes[-6:]):
        return Item(nodes, None)
    return Item(nodes[:-1], nodes[at].name)


def is_star(nodes: Sequence[Node]) -> bool:
    return words(nodes, len(nodes) - 1) == "*" or words(nodes, len(nodes) - 3, 2) == "* except"


def _is_keyword(nodes: Sequence[Node], at: int) -> bool:
    """A column may be named as a clause is, such as Kafka's `offset`."""
    if nodes[at].word == "from":
        return words(nodes, at - 1) not in (".", "distinct", "as")
    return words(nodes, at + 1) == "by" or follows_operand(nodes, at)


class Block:
    def __init__(self, nodes: Sequence[Node]) -> None:
        start = 2 if words(nodes, 1) in ("distinct", "all") else 1
        self.head = list(nodes[:start])
        # In their order, each with its keyword. The list of items has none.
        self.clauses: dict[str, list[Node]] = {"": []}
        clause = ""
        for at in range(start, len(nodes)):
            found = _CLAUSE.match(words(nodes, at, 3))
            if found and found[1] not in self.clauses and _is_keyword(nodes, at):
                clause = found[1]
            self.clauses.setdefault(clause, []).append(nodes[at])

    def text(self, *clauses: str) -> str:
        return "".join(render(self.clauses.get(clause, ())) for clause in clauses)

    def keys(self, analyse: Analyse) -> list[str] | None:
        """Expressions such that the rows which agree in all are in one group. None if unsure."""
        if "from" not in self.clauses or any(
            node.text == "$" for clause in self.clauses.values() for node in clause
        ):
            return None
        group = self.clauses.get("group", [])[2:]
        if not group:
            return []
        if words(group, 0, 2) == "all":
            return self._keys_of_all(analyse)
        leaves, has_sets = _leaves(group)
        found = [self._resolved(leaf, analyse) for leaf in leaves]
        keys = [key for key in found if key is not None]
        if len(keys) < len(found):
            return None
        if not has_sets:
            return keys
        # Spark copies each row for each set, and this tells the copies apart.
        return [*dict.fromkeys(keys), GROUPING_ID]

    def _items(self) -> list[Item]:
        return [item_of(nodes) for nodes in split(self.clauses[""])]

    def _resolved(self, key: list[Node], analyse: Analyse) -> str | None:
        """A key may be an item's number or alias."""
        items = self._items()
        if len(key) == 1 and key[0].text.isdecimal():
            number = int(key[0].text)
            if not 0 < number <= len(items) or any(is_star(item.expression) for item in items):
                return None
            return render(items[number - 1].expression)
        is_parameter = words(key, 0) == ":" and len(key) == 2
        if is_parameter or not any(node.name for node in walk(key)):
            return None
        if any(node.word in ("session_window", "select", "identifier") for node in walk(key)):
            return None
        names, source = {node.name.lower() for node in walk(key)}, self.text("from")
        named = [item for item in items if item.alias and item.alias.lower() in names]
        if not named:
            return render(key)
        # A name in a key is a column if it can be, and an alias before it is a variable.
        columns = {name.lower() for name in analyse(f"SELECT * {source}") or ()}
        if all(str(item.alias).lower() in columns for item in named):
            return render(key)
        is_alias = len(key) == len(named) == 1 and key[0].name and columns
        if is_alias and not analyse(f"SELECT {render(key)} {source}"):
            return render(named[0].expression)
        return None

    def _keys_of_all(self, analyse: Analyse) -> list[str] | None:
        source = self.text("from")
        items = [render(item.expression) for item in self._items()]
        keys = [item for item in items if analyse(f"SELECT 1 {source} GROUP BY isnull({item})")]
        # If Spark takes these keys for the items, they decide each item that is no aggregate.
        explicit = f"SELECT {self.text('')} {source} GROUP BY {', '.join(keys)}"
        return keys if keys and analyse(explicit) else None


def _leaves(group: Sequence[Node]) -> tuple[list[list[Node]], bool]:
    """The expressions in a GROUP BY, and whether it has ROLLUP, CUBE or GROUPING SETS."""
    leaves: list[list[Node]] = []
    has_sets = False
    for part in split(group):
        rest, inner = part, list[Node]()
        if words(part, len(part) - 2, 2) in ("with rollup", "with cube"):
            rest, has_sets = part[:-2], True
        elif words(part, len(part) - 3, 3) == "grouping sets (":
            rest, inner, has_sets = part[:-3], list(part[-1].inner), True
        elif len(part) == 2 and words(part, 0, 2) in ("rollup (", "cube ("):
            rest, inner, has_sets = [], list(part[1].inner), True
        if len(rest) == 1 and rest[0].text == "(" and not is_query(rest[0]):
            leaves += _leaves(rest[0].inner)[0]
        elif rest:
            leaves.append(rest)
        leaves += _leaves(inner)[0]
    return leaves, has_sets


def is_query(node: Node) -> bool:
    """Whether these are the parentheses around one."""
    inner = node.inner
    if words(inner, 0) in ("select", "with", "from", "table", "values"):
        return True
    return bool(inner) and (is_query(inner[0]) or any(part.text == "|>" for part in inner))
