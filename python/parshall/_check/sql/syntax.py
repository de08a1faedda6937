"""What a query names, as DuckDB's own parser finds it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from parshall._base.errors import Error
from .query import did_you_mean

# The others read files, run text as SQL, or change the connection.
_TABLE_FUNCTIONS = {"generate_series", "json_each", "json_tree", "range", "repeat", "unnest"}
_ONLY_TABLES = "a query reads only data and the refs, whose columns (DESCRIBE data) lists"
# These use columns without naming them.
_TAKE_ALL = {"STAR", "POSITIONAL_REFERENCE", "PIVOT", "SHOW_REF"}
# After an operand, a colon belongs to a cast, a slice, a struct or a lambda.
_PARAMETER = re.compile(rb"(?<![\w:'\")\]\x80-\xff]):[A-Za-z_]")


def with_dollars(duckdb: Any, text: str) -> str:
    """The query with each :name outside its strings and comments as DuckDB's $name."""
    query = bytearray(text.encode())
    starts = [start for start, _ in duckdb.tokenize(text) if _PARAMETER.match(query, start)]
    for start in starts:
        query[start] = ord("$")
    return query.decode()


@dataclass
class Names:
    """All in lower case."""

    tables: set[str] = field(default_factory=set)
    # Whatever may be a column of some table.
    columns: set[str] = field(default_factory=set)
    # Whether the query may also use columns that it does not name.
    takes_all: bool = False

    def needed(self, columns: list[str]) -> list[str]:
        return [name for name in columns if self.takes_all or name.lower() in self.columns]


def names_in(connection: Any, text: str, known_tables: list[str]) -> Names:
    [(serialized,)] = connection.execute("SELECT json_serialize_sql(?::TEXT)", [text]).fetchall()
    tree = json.loads(serialized)
    if tree["error"]:
        raise Error(f"the query must be one SELECT: {tree['error_message']}", "suite")
    tables, aliases, columns, bare = (set[str]() for _ in range(4))
    takes_all = False
    own = [
        entry["key"] for node in _nodes(tree) for entry in node.get("cte_map", {}).get("map", ())
    ]
    for node in _nodes(tree):
        kind = node.get("type")
        if kind == "TABLE_FUNCTION":
            _require_allowed(node["function"].get("function_name", ""))
        elif kind == "SHOW_REF" and not node.get("query"):
            raise Error(f"there is no catalog to SHOW; {_ONLY_TABLES}", "suite")
        elif kind == "BASE_TABLE":
            _require_known(node, known_tables + own)
            tables.add(node["table_name"].lower())
            aliases.add(node["alias"].lower())
            takes_all |= bool(node.get("column_name_alias"))
        elif kind == "COLUMN_REF":
            columns.update(name.lower() for name in node["column_names"])
            bare.add(node["column_names"][-1].lower())
        elif kind == "FUNCTION":
            # In price.abs(), the parser takes the column for the function's schema.
            path = node.get("qualified_name", {}).get("path", ())
            receivers = {name.lower() for name in (node["schema"], node["catalog"], *path[:-1])}
            columns |= receivers
            bare |= receivers - {""}
        columns.update(name.lower() for name in node.get("using_columns", ()))
        takes_all |= isinstance(kind, str) and kind in _TAKE_ALL
        takes_all |= node.get("ref_type") == "NATURAL"
    # A table's own name stands for its whole row.
    return Names(tables, columns, takes_all or bool(bare & (tables | aliases)))


def _require_known(table: dict[str, Any], known: list[str]) -> None:
    """DuckDB's catalog has only what the query names, so its own tables would mislead."""
    schema, name = table["schema_name"], table["table_name"]
    is_ours = schema.lower() in {"", "main", "temp"}
    if is_ours and name.lower() in map(str.lower, known):
        return
    hint = (is_ours and did_you_mean(name, known)) or f"; {_ONLY_TABLES}"
    raise Error(f"there is no table {f'{schema}.{name}' if schema else name!r}{hint}", "suite")


def _require_allowed(function: str) -> None:
    if function.lower() not in _TABLE_FUNCTIONS:
        raise Error(
            f"a query reads only data and the refs, so it cannot call {function}; give other "
            "tables with --ref or refs=",
            "suite",
        )


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    left = [tree]
    while left:
        if isinstance(node := left.pop(), dict):
            yield node
            left.extend(node.values())
        elif isinstance(node, list):
            left.extend(node)
