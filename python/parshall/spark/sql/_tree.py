"""SQL text as a tree of tokens and parentheses, which is as much syntax as rewriting needs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ._tokens import tokens

OPERATOR_WORDS = {
    *("all", "and", "as", "between", "by", "case", "collate", "distinct", "div", "else", "escape"),
    *("from", "having", "ilike", "in", "is", "like", "not", "on", "or", "over", "regexp", "rlike"),
    *("select", "then", "when", "where"),
}


class Node(NamedTuple):
    """A token, or a pair of parentheses, whose text is "(", with what they hold."""

    kind: str
    text: str
    # The spaces and comments before it.
    lead: str = ""
    inner: Sequence["Node"] = ()
    # The closing parenthesis with its own lead.
    close: str = ""

    @property
    def word(self) -> str:
        return self.text.lower() if self.kind == "word" else ""

    @property
    def name(self) -> str:
        """The token as an identifier, in its own case, or nothing."""
        if self.kind == "quoted name":
            return self.text[1:-1].replace("``", "`")
        return self.text if self.kind == "word" else ""


def parse(text: str) -> list[Node]:
    """Spaces and comments at the very end are dropped."""
    levels: list[list[Node]] = [[]]
    lead = ""

    def close(text: str) -> None:
        inner = levels.pop()
        levels[-1][-1] = levels[-1][-1]._replace(inner=inner, close=text)

    for token in tokens(text):
        if token.kind in ("space", "comment"):
            lead += token.text
            continue
        if token.text == ")" and len(levels) > 1:
            close(lead + ")")
        else:
            levels[-1].append(Node(token.kind, token.text, lead))
            if token.text == "(":
                levels.append([])
        lead = ""
    while len(levels) > 1:
        close("")
    return levels[0]


def render(nodes: Sequence[Node]) -> str:
    return "".join(node.lead + node.text + render(node.inner) + node.close for node in nodes)


def walk(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from walk(node.inner)


def split(nodes: Sequence[Node]) -> list[list[Node]]:
    """Splits a list at its commas."""
    parts: list[list[Node]] = [[]] if nodes else []
    types = 0  # The commas of `map<string, int>` divide nothing.
    for i, node in enumerate(nodes):
        if node.text == "<" and i and nodes[i - 1].word in ("map", "struct", "array"):
            types += types > 0 or (i > 1 and nodes[i - 2].text == "::")
        types -= types > 0 and node.text == ">"
        if node.text == "," and not types:
            parts.append([])
        else:
            parts[-1].append(node)
    return parts


def words(nodes: Sequence[Node], at: int, count: int = 1) -> str:
    """The tokens from there, in lower case and with one space between them."""
    return " ".join(node.text.lower() for node in nodes[at : at + count]) if at >= 0 else ""


def follows_operand(nodes: Sequence[Node], at: int) -> bool:
    """Whether a word here is a keyword or an alias, and not a column. Spark reserves few words."""
    if at < 1:
        return False
    before = nodes[at - 1]
    if before.kind == "symbol":
        return before.text in ("(", "]", "?") or before.text[0] == "{"
    is_all = words(nodes, at - 2, 2) == "by all"
    return is_all or before.word not in OPERATOR_WORDS or words(nodes, at - 2) == "."
