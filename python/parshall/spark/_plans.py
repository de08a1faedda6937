"""Reads the text of a physical plan, to see how it runs the functions that hold accumulators."""

from __future__ import annotations

import hashlib
import re
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from .._errors import Error

_SITE = re.compile(r"parshall_site_[0-9a-f]{12}(?:_[0-9a-f]{12})*")
_LINE = re.compile(r"([ :|]*[+:]- )(?:\*\(\d+\) |[*!'])*(.*)")

# These read all of their input, whatever is asked of them.
_DRAINING = re.compile(
    r"(Broadcast)?Exchange|Sort|(Object)?HashAggregate|Aggregate|TakeOrderedAndProject"
    r"|InMemoryRelation|Subquery"
)
_STOPPING = re.compile(r"(Collect|Local|Global)Limit")


def new_site(keys: Iterable[str]) -> str:
    """A name for one use of a function. It holds the keys of the function's accumulators."""
    return "_".join(["parshall_site", uuid.uuid4().hex[:12], *keys])


def keys_of(site: str) -> list[str]:
    return site.split("_")[3:]


@dataclass(eq=False)
class _Node:
    text: str
    indent: int
    parent: _Node | None
    children: list[_Node] = field(default_factory=list)

    @property
    def name(self) -> str:
        return re.split(r"\W", self.text, maxsplit=1)[0]

    def above(self) -> Iterator[_Node]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    def tree(self) -> Iterator[_Node]:
        """Without what adaptive execution has made of a cached plan, which changes as it runs."""
        pending = [self]
        while pending:
            node = pending.pop()
            if not node.text.startswith(("== Final Plan", "== Current Plan")):
                if not node.text.startswith(("== Initial Plan", "AdaptiveSparkPlan")):
                    yield node
                pending += reversed(node.children)


def _parse(plan: str) -> _Node:
    root = last = _Node("", -2, None)
    for line in plan.splitlines():
        if branch := _LINE.fullmatch(line):
            indent, text = len(branch[1]), branch[2]
        elif last.text.startswith("== ") and last.text.endswith(" Plan =="):
            # The top operator of a plan has no branch before it.
            indent, text = last.indent, re.sub(r"^[ :|]*(\*\(\d+\) |[*!'])*", "", line)
            last.children.append(last := _Node(text, indent, last))
            continue
        elif line.startswith("== Physical Plan"):
            indent, text = -1, line
        else:
            last.text += line  # A literal or a name has a line break in it.
            continue
        parent = last
        while parent.parent and parent.indent >= indent:
            parent = parent.parent
        parent.children.append(last := _Node(text, indent, parent))
    return root


@dataclass(frozen=True)
class Use:
    """One place in a plan where a site runs."""

    cache: str | None  # Tells the cache that holds its result from any other.
    may_stop_early: bool
    partitions_may_vary: bool
    is_sampled: bool


def _use(node: _Node) -> Use:
    cache = next((above for above in node.above() if above.name == "InMemoryRelation"), None)
    reader = next(
        (a for a in node.above() if _DRAINING.fullmatch(a.name) or _STOPPING.fullmatch(a.name)),
        None,
    )
    exchange = next((a for a in node.above() if a.name == "Exchange" or a is cache), None)
    return Use(
        cache=_identity(cache) if cache else None,
        may_stop_early=bool(reader and _STOPPING.fullmatch(reader.name)),
        partitions_may_vary=_reads_adaptive_shuffle(node),
        is_sampled=bool(exchange and exchange.text.startswith("Exchange rangepartitioning")),
    )


def _identity(cache: _Node) -> str:
    # Its own line names the columns of the query that reads it.
    lines = [node.text for node in cache.tree() if node is not cache]
    return hashlib.sha256("\n".join(lines).encode(errors="replace")).hexdigest()


def _reads_adaptive_shuffle(node: _Node) -> bool:
    if node.name == "Exchange":
        return not re.search("SinglePartition|REPARTITION_BY_NUM", node.text)
    if node.name in ("BroadcastExchange", "InMemoryRelation"):
        return False
    return any(map(_reads_adaptive_shuffle, node.children))


def uses_in(plan: str) -> dict[str, list[Use]]:
    uses: dict[str, list[Use]] = {}
    if _SITE.search(plan):
        for node in _parse(plan).tree():
            for site in set(_SITE.findall(node.text)):
                uses.setdefault(site, []).append(_use(node))
    return uses


def uses_in_extended(plans: str) -> dict[str, list[Use]]:
    """A site that the optimizer has dropped, as it does over no rows, is there with no uses."""
    logical, heading, physical = plans.partition("\n== Physical Plan ==")
    return {site: [] for site in _SITE.findall(logical)} | uses_in(heading.lstrip() + physical)


def require_exact(uses: list[Use]) -> None:
    """Raises if the reports of a site that is used in these ways might be wrong."""
    if any(use.may_stop_early for use in uses):
        raise Error(
            "this query has a limit that could stop a function that uses an accumulator part way "
            "through a partition, and lose what it added; use DataFrame.limit, or cache the frame",
            "suite",
        )
    runs = len({use.cache for use in uses if use.cache}) + sum(not use.cache for use in uses)
    if runs > 1 and any(use.partitions_may_vary for use in uses):
        raise Error(
            "this query runs a function that uses an accumulator twice on the result of a shuffle, "
            "which Spark may divide differently each time; cache the frame that is used twice",
            "suite",
        )


def outermost_caches(plan: str) -> set[str | None]:
    caches = [node for node in _parse(plan).tree() if node.name == "InMemoryRelation"]
    return {_identity(cache) for cache in caches if not set(cache.above()) & set(caches)}
