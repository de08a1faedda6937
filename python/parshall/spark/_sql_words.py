"""The little that has to be known of a SQL statement before Spark runs it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ._sql_text import Token, tokens

_QUERY_STARTS = ("select", "with", "values", "from", "table")
_CLAUSES = ("select", "from", "where", "group", "having", "order", "window", "set", "when")


class Word(NamedTuple):
    token: int  # Its position among the tokens.
    text: str  # In lower case. A name is without its backticks, and a string has its quotes.
    depth: int  # A parenthesis is at the depth of what is around it.


class Statement:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = tokens(text)
        self.words = list(_words(self.tokens))
        self._outline = " ".join(word.text for word in self.words if word.depth == 0) + " "

    def starts(self, pattern: str) -> re.Match[str] | None:
        """The pattern is for the words outside parentheses, with a space after each."""
        return re.match(f"(?:{pattern}) ", self._outline)

    def at(self, position: int) -> str:
        return self.words[position].text if 0 <= position < len(self.words) else ""

    def closing(self, opening: int) -> int:
        """The position of the parenthesis that closes this one, or the end."""
        depth = self.words[opening].depth
        rest = range(opening + 1, len(self.words))
        return next((at for at in rest if self.words[at].depth <= depth), len(self.words))

    def part(self, start: int, end: int | None = None) -> str:
        """The text from one word up to another."""
        first, last = (
            self.words[at].token if at is not None and at < len(self.words) else len(self.tokens)
            for at in (start, end)
        )
        return "".join(token.text for token in self.tokens[first:last])

    def query(self) -> tuple[int, int] | None:
        """The positions between which a command has the query whose rows it takes."""
        outer = [at for at, word in enumerate(self.words) if word.depth == 0]
        end = next((at for at in outer if self.at(at) == ";"), len(self.words))
        for at in outer[3:] if self.starts("insert|merge|create|replace|cache") else []:
            inner = next((word.text for word in self.words[at:] if word.text != "("), "")
            is_query = inner in _QUERY_STARTS and self.at(at - 1) != "."
            if self.starts("merge"):
                if is_query and self.at(at - 1) == "using":
                    return at + 1, self.closing(at)
            elif is_query and (self.starts("insert|cache") or self.at(at - 1) == "as"):
                return at, end
        return None

    def repeated_tables(self) -> Iterator[tuple[int, int, int]]:
        """Of the queries of its WITH clause that are named twice later, the positions of the name
        and of the two parentheses.
        """
        at = 1 if self.starts("with(?! recursive )") else len(self.words)
        while at < len(self.words):
            opening = (self.closing(at + 1) + 1) if self.at(at + 1) == "(" else at + 1
            opening += self.at(opening) == "as"
            if self.at(opening) != "(":
                return
            closing = self.closing(opening)
            if sum(word.text == self.at(at) for word in self.words[closing:]) > 1:
                yield at, opening, closing
            at = closing + 2 if self.at(closing + 1) == "," else len(self.words)

    def tables(self) -> list[str]:
        """The names that it reads from, as they were written."""
        found: list[str] = []
        clauses: dict[int, str] = {}
        for at, word in enumerate(self.words):
            before = self.at(at - 1)
            if before == "(":
                clauses.pop(word.depth, None)
            is_listed = before == "," and clauses.get(word.depth) == "from"
            if word.text in _CLAUSES:
                clauses[word.depth] = word.text
            elif is_listed or before in ("from", "join", "using", "table"):
                end = at + 1
                while self.at(end) == ".":
                    end += 2
                if self.tokens[word.token].kind in ("word", "quoted name"):
                    found.append("".join(self.tokens[w.token].text for w in self.words[at:end]))
        ours = {
            w.text for at, w in enumerate(self.words) if self.at(at + 1) + self.at(at + 2) == "as("
        }
        return [name for name in dict.fromkeys(found) if name.strip("`").lower() not in ours]


def _words(all_tokens: list[Token]) -> Iterator[Word]:
    depth = 0
    for index, token in enumerate(all_tokens):
        if token.kind not in ("space", "comment"):
            depth -= token.text == ")"
            is_quoted = token.kind == "quoted name"
            text = token.text[1:-1].replace("``", "`") if is_quoted else token.text
            yield Word(index, text.lower(), depth)
            depth += token.text == "("
