"""Spark SQL text as tokens, split where Spark's own lexer splits it."""

import re
from typing import Literal, NamedTuple, cast

Kind = Literal["word", "quoted name", "string", "number", "comment", "space", "symbol"]

_TOKEN = re.compile(
    r"""
      (?P<space> \s+ )
    | (?P<comment> --(?:\\\n|[^\r\n])* | /\* )
    | (?P<string>
          [rR]'[^']*' | [rR]"[^"]*" | '(?:[^'\\]|\\.|'')*' | "(?:[^"\\]|\\.|"")*"
        | \$(?P<tag>[A-Za-z_]*)\$.*?\$(?P=tag)\$ )
    | (?P<quoted_name> `(?:[^`]|``)*` )
    | (?P<number> (?:\d+\.\d*|(?<![\w`)\]}])\.\d+|\d+) (?:[eE][+-]?\d+)? (?i:BD|[LSYFD])? (?!\w) )
    | (?P<word> \w+ )
    | (?P<symbol> \{\{ | \}\} | \{[^{}'"`\s]*\} | <=> | [-=|]> | [<>!=]= | <> | :: | \|\| | . )
    """,
    re.DOTALL | re.VERBOSE,
)
# A hint does not open a comment inside another.
_COMMENT_MARK = re.compile(r"/\*(?!\+)|\*/")


class Token(NamedTuple):
    kind: Kind
    text: str


def tokens(text: str) -> list[Token]:
    """The tokens' texts, joined, are `text`.

    A hint is a comment. A `{name}` field of spark.sql's formatter is one symbol, and so is an
    operator of several characters. A quote that is never closed is a symbol too.
    """
    found, start = [], 0
    while match := _TOKEN.match(text, start):
        end = _end_of_comment(text, match.end()) if match[0] == "/*" else match.end()
        found.append(Token(cast("Kind", str(match.lastgroup).replace("_", " ")), text[start:end]))
        start = end
    return found


def _end_of_comment(text: str, start: int) -> int:
    depth = 1
    for mark in _COMMENT_MARK.finditer(text, start):
        depth += 1 if mark[0] == "/*" else -1
        if not depth:
            return mark.end()
    return len(text)
