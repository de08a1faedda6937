"""The little that has to be known of a SQL statement before Spark runs it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ._tokens import Token, tokens
from ._tree import OPERATOR_WORDS

_QUERY_STARTS = ("select", "with", "values", "from", "table")
_CLAUSES = ("select", "from", "where", "group", "having", "order", "window", "set", "when")
_BEFORE_AN_OPERAND = ("", "union", "intersect", "except", "minus", "all", "distinct")
# Any other word there starts an alias.
_AFTER_A_TABLE = {
    *("", ")", ",", ";", "anti", "cross", "except", "full", "group", "having", "inner"),
    *("intersect", "join", "lateral", "left", "limit", "natural", "on", "order", "right", "semi"),
    *("union", "using", "where", "window"),
}


class Word(NamedTuple):
    token: int  # The word's position among the tokens.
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

    def extent(self, at: int) -> tuple[int, int]:
        """The positions between which are the words inside the parentheses around this one."""
        outer = [i for i, word in enumerate(self.words) if word.depth < self.words[at].depth]
        start = max((i + 1 for i in outer if i < at), default=0)
        return start, min((i for i in outer if i > at), default=len(self.words))

    def part(self, start: int, end: int | None = None) -> str:
        """The text from one word up to another."""
        first, last = (
            self.words[at].token if at is not None and at < len(self.words) else len(self.tokens)
            for at in (start, end)
        )
        return "".join(token.text for token in self.tokens[first:last])

    def around_query(self) -> tuple[str, str, str]:
        """A command's text before the query whose rows it takes, that query, and the rest."""
        outer = [at for at, word in enumerate(self.words) if word.depth == 0]
        end = next((at for at in outer if self.at(at) == ";"), len(self.words))
        for at in outer[3:] if self.starts("insert|merge|create|replace|cache") else []:
            inner = next((word.text for word in self.words[at:] if word.text != "("), "")
            is_query = inner in _QUERY_STARTS and self.at(at - 1) != "."
            if self.starts("merge"):
                if is_query and self.at(at - 1) == "using":
                    end = self.closing(at)
                    return self.part(0, at + 1), self.part(at + 1, end), self.part(end)
            elif is_query and (self.starts("insert|cache") or self.at(at - 1) == "as"):
                return self.part(0, at), self.part(at, end), self.part(end)
        return self.text, "", ""

    def temporary_function(self) -> str:
        """The name of the temporary function that the statement makes or drops, or nothing."""
        found = self.starts("(drop|create( or replace)?) temp(orary)? function( if exists)?")
        return self.at(len(found[0].split())) if found else ""

    def name_after(self, word: str) -> str:
        names = (self.name_at(at + 1) for at in range(len(self.words)) if self.at(at) == word)
        return next(names, "")

    def name_at(self, start: int) -> str:
        """A table's name as it was written, with its database."""
        end = start + 1
        while self.at(end) == ".":
            end += 2
        return "".join(self.tokens[word.token].text for word in self.words[start:end])

    def common_tables(self) -> Iterator[tuple[int, int, int]]:
        """For each query of a WITH clause, the positions of its name and its two parentheses."""
        for start in range(len(self.words)):
            at = start + 1 + (self.at(start + 1) == "recursive")
            while self.at(start) == "with":
                opening = (self.closing(at + 1) + 1) if self.at(at + 1) == "(" else at + 1
                opening += self.at(opening) == "as"
                if self.at(opening) != "(":
                    break
                closing = self.closing(opening)
                yield at, opening, closing
                if self.at(closing + 1) != ",":
                    break
                at = closing + 2

    def repeated_tables(self) -> Iterator[tuple[int, int, int]]:
        """The queries of the statement's own WITH clause that are named twice later."""
        for name, opening, closing in (
            self.common_tables() if self.starts("with(?! recursive )") else []
        ):
            later = sum(word.text == self.at(name) for word in self.words[closing:])
            if self.words[name].depth == 0 and later > 1:
                yield name, opening, closing

    def tables(self) -> list[int]:
        """The positions of the names that it reads from, other than those of its WITH clauses."""
        common = list(self.common_tables())

        def is_common(at: int) -> bool:
            return any(self.at(name) == self.at(at) and end < at for name, _, end in common)

        return [at for at in self.table_names() if not is_common(at)]

    def limits(self) -> Iterator[int]:
        """Spark reserves few words, so a column or an alias may be named `limit` too."""
        for at in (at for at, word in enumerate(self.words) if word.text == "limit"):
            before, after = self.at(at - 1), self.at(at + 1)
            follows_operand = re.match(r"[\w)\]'\"{?]|\|>", before) and before not in OPERATOR_WORDS
            precedes_count = after not in {*_AFTER_A_TABLE, "all", "from", "|>"}
            if re.match(r"[\d?{]|:$", after) or (follows_operand and precedes_count):
                yield at

    def reading(self, view: str, name: int, opening: int, closing: int) -> str:
        """The text, with a view in place of a query of its WITH clause, and of the uses of that."""
        texts = [token.text for token in self.tokens]
        is_hidden = sum(self.at(other) == self.at(name) for other, *_ in self.common_tables()) > 1
        for at in [] if is_hidden else self.table_names():
            after, token = self.at(at + 1), self.words[at].token
            is_plain = self.at(at - 1) != "table" and after not in (".", "(", "tablesample")
            if at > closing and self.at(at) == self.at(name) and is_plain:
                texts[token] = f"{view} AS {texts[token]}" if after in _AFTER_A_TABLE else view
        first, last = self.words[opening].token + 1, self.words[closing].token
        texts[first:last] = [f"SELECT * FROM {view}"]
        return "".join(texts)

    def table_names(self) -> Iterator[int]:
        kinds = ("word", "quoted name")
        return (at for at in self.relations() if self.tokens[self.words[at].token].kind in kinds)

    def queries(self) -> list[int]:
        """The positions of the parentheses that open one."""
        openings = (at for at, word in enumerate(self.words) if word.text == "(")
        return [at for at in openings if self.at(at + 1) in _QUERY_STARTS]

    def derived_tables(self) -> set[int]:
        """The positions of the tables and queries that are in no expression and not lateral."""
        operands = (at for at in self.queries() if self.at(at - 1) in _BEFORE_AN_OPERAND)
        return {*self.relations(), *operands, *(at for _, at, _ in self.common_tables())}

    def relations(self) -> Iterator[int]:
        """The positions at which what it reads from starts."""
        clauses: dict[int, str] = {}
        group = None  # The latest parenthesis that may hold a table or a join.
        for at, word in enumerate(self.words):
            before = self.at(at - 1)
            if before == "(":
                clauses.pop(word.depth, None)
            is_listed = group == at - 1 or (before == "," and clauses.get(word.depth) == "from")
            if word.text in _CLAUSES:
                clauses[word.depth] = word.text
            elif is_listed or before in ("from", "join", "using", "table"):
                if word.text == "(" and before != "using" and self.at(at + 1) not in _QUERY_STARTS:
                    group = at
                yield at


def _words(all_tokens: list[Token]) -> Iterator[Word]:
    depth = 0
    for index, token in enumerate(all_tokens):
        if token.kind not in ("space", "comment"):
            depth -= token.text == ")"
            is_quoted = token.kind == "quoted name"
            text = token.text[1:-1].replace("``", "`") if is_quoted else token.text
            yield Word(index, text.lower(), depth)
            depth += token.text == "("
