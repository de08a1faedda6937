"""The text that `explain` prints, as a tree."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

PHYSICAL = "== Physical Plan =="
OPTIMIZED = "== Optimized Logical Plan =="

_LINE = re.compile(r"([ :|]*[+:]- )(?:\*\(\d+\) |[*!'])*(.*)")
_NAME = re.compile(r"(?:Execute )?(\w*)")
# What has already run, and what adaptive execution has made of a cached plan.
_PAST = ("== Final Plan", "== Current Plan", "CommandResult ")
_SUBQUERY = re.compile(r"Subquery \S+")


@dataclass(eq=False)
class Node:
    text: str
    indent: int
    parent: Node | None
    children: list[Node] = field(default_factory=list)

    @property
    def name(self) -> str:
        """Empty for a heading."""
        found = _NAME.match(self.text)
        return found[1] if found else ""

    def above(self) -> Iterator[Node]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    def tree(self) -> Iterator[Node]:
        pending = [self]
        while pending:
            node = pending.pop()
            if not node.text.startswith(_PAST) and not node._repeats_a_subquery():
                yield node
                pending += reversed(node.children)

    def _repeats_a_subquery(self) -> bool:
        """A scan shows the subqueries of the filter above it, which run once."""
        subquery = _SUBQUERY.match(self.text)
        if not (subquery and self.parent and self.parent.name.endswith("Scan")):
            return False
        others = (child for above in self.parent.above() for child in above.children)
        return any(other.text.startswith(subquery[0]) for other in others)


def parse(plan: str) -> Node:
    root = last = Node("", -2, None)
    for line in plan.split("\n"):
        if branch := _LINE.fullmatch(line):
            indent, text = len(branch[1]), branch[2]
        elif last.text.startswith("== ") and last.text.endswith(" Plan =="):
            # The top operator of a plan has no branch before it.
            indent, text = last.indent, re.sub(r"^[ :|]*(\*\(\d+\) |[*!'])*", "", line)
            last.children.append(last := Node(text, indent, last))
            continue
        elif line.startswith(PHYSICAL):
            indent, text = -1, line
        else:
            last.text += line  # A literal or a name has a line break in it.
            continue
        parent = last
        while parent.parent and parent.indent >= indent:
            parent = parent.parent
        parent.children.append(last := Node(text, indent, parent))
    return root
