"""Parameters as constants in a query. Spark cannot bind them, as Delta's parser drops its own."""

import re
from collections.abc import Mapping

from parshall._base.values import Value
from parshall._expr.column import literal

# After an operand, a colon belongs to a cast, a path or a struct's type.
_TOKEN = re.compile(
    r"""
    (?<!\w)[rR](?:'[^']*'|"[^"]*")
    | '(?:[^'\\]|\\.)*' | "(?:[^"\\]|\\.)*" | `[^`]*`
    | --(?:\\\n|[^\r\n])*
    | (?P<comment>/\*(?!\+))
    | (?<![\w:'"`)\]]):(?P<name>[A-Za-z_]\w*)
    """,
    re.VERBOSE | re.DOTALL,
)
_BRACKET = re.compile(r"/\*|\*/")


def with_constants(text: str, params: Mapping[str, Value]) -> str:
    """Replaces each :name outside strings and comments. Spark reports one that has no value."""
    parts: list[str] = []
    copied = at = 0
    while token := _TOKEN.search(text, at):
        at = _end_of_comment(text, token.start()) if token["comment"] else token.end()
        if token["name"] in params:
            parts += [text[copied : token.start()], _constant(params[token["name"]])]
            copied = at
    return "".join([*parts, text[copied:]])


def _end_of_comment(text: str, start: int) -> int:
    depth = 0
    for bracket in _BRACKET.finditer(text, start):
        depth += 1 if bracket[0] == "/*" else -1
        if depth == 0:
            return bracket.end()
    return len(text)


def _constant(value: Value) -> str:
    """Text goes as hexadecimal digits, which no setting of the parser can take for SQL."""
    if isinstance(value, str):
        return f"CAST(X'{value.encode().hex()}' AS STRING)"
    return f"({literal(value)})"
