"""Reads the text of a plan, to see how it runs the functions that hold accumulators.

Each such function is followed by a filter that keeps every row, and whose text is its mark.
"""

from __future__ import annotations

import re
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from pyspark.sql import Column, functions

from .._errors import Error

_MARK = re.compile(r"(parshall_site(?:_[0-9a-f]{12})+)(?: kept by (\w+))? at (\d*)")
_LINE = re.compile(r"([ :|]*[+:]- )(?:\*\(\d+\) |[*!'])*(.*)")
_PHYSICAL = "== Physical Plan =="
# A command's frame shows the query that has already run.
_COMMAND_RESULT = re.compile(r"^[ :|+-]*CommandResult ", re.MULTILINE)
_PLANNED = "planned_"

# These read all of their input, whatever is asked of them.
_DRAINING = re.compile(
    r"(Broadcast)?Exchange|Sort|(Object)?HashAggregate|Aggregate|TakeOrderedAndProject"
    r"|InMemoryRelation|Subquery"
)
_STOPPING = re.compile(r"(Collect|Local|Global)Limit")
# These hold their result for as long as the plan's RDD lives. The last three hide a shuffle.
_HOLDING = re.compile(r"\w*Exchange|Subquery\w*|TakeOrderedAndProject|CollectLimit|CollectTail")


def new_site(keys: Iterable[str]) -> str:
    """A name for one use of a function. It holds the keys of the function's accumulators."""
    return "_".join(["parshall_site", uuid.uuid4().hex[:12], *keys])


def id_of(site: str) -> str:
    return site.split("_")[2]


def keys_of(site: str) -> list[str]:
    return site.split("_")[3:]


def mark(site: str, keeper: str | None = None) -> Column:
    """Always true, but the optimizer cannot tell, and so moves no filter or limit before it.

    The optimizer writes the time into it. A cache is planned when it is made and again when it is
    refreshed, so that time tells each life of a cache from any other.
    """
    text = f"{site} kept by {keeper} at " if keeper else f"{site} at "
    now = functions.unix_micros(functions.current_timestamp()).cast("string")
    partition = functions.spark_partition_id()
    stamp = functions.concat(functions.lit(text), now)
    return (partition >= 0) | (partition.cast("string") == stamp)


def marked(frame: Any, uses: Uses) -> Any:
    """For a frame whose plan starts from an RDD, and so does not show the sites that feed it."""
    for site, its in uses.items():
        for keeper in {use.keeper for use in its}:
            frame = frame.filter(mark(site, keeper))
    return frame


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
        """Without what has already run, and what adaptive execution has made of a cached plan."""
        pending = [self]
        while pending:
            node = pending.pop()
            if not node.text.startswith(("== Final Plan", "== Current Plan", "CommandResult ")):
                yield node
                pending += reversed(node.children)


def _parse(plan: str) -> _Node:
    root = last = _Node("", -2, None)
    for line in plan.split("\n"):
        if branch := _LINE.fullmatch(line):
            indent, text = len(branch[1]), branch[2]
        elif last.text.startswith("== ") and last.text.endswith(" Plan =="):
            # The top operator of a plan has no branch before it.
            indent, text = last.indent, re.sub(r"^[ :|]*(\*\(\d+\) |[*!'])*", "", line)
            last.children.append(last := _Node(text, indent, last))
            continue
        elif line.startswith(_PHYSICAL):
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

    keeper: str | None  # The cache or shuffle that holds its result from one action to the next.
    caches_above: int  # 0 if the keeper is behind an RDD.
    is_drained: bool
    is_held: bool  # It would need a keeper if the plan's RDD were run twice.
    may_stop_early: bool
    partitions_may_vary: bool

    @property
    def cache(self) -> str | None:
        """Its keeper, if that is a frame's cache."""
        return self.keeper if self.keeper and self.keeper.startswith(_PLANNED) else None


Uses = dict[str, list[Use]]


def _use(node: _Node, keeper: str | None, time: str) -> Use:
    above = [parent.name for parent in node.above()]
    reader = next((n for n in above if _DRAINING.fullmatch(n) or _STOPPING.fullmatch(n)), "")
    caches = 0 if keeper else above.count("InMemoryRelation")
    is_drained = bool(keeper or _DRAINING.fullmatch(reader))
    if caches and not time:
        raise Error("an accumulator in a cached frame needs Spark's constant folding", "suite")
    return Use(
        keeper=keeper or (_PLANNED + time if caches else None),
        caches_above=caches,
        is_drained=is_drained,
        is_held=any(map(_HOLDING.fullmatch, above)),
        may_stop_early=bool(reader) and not is_drained,
        partitions_may_vary=_reads_adaptive_shuffle(node),
    )


def _reads_adaptive_shuffle(node: _Node) -> bool:
    if node.name == "Exchange":
        return not re.search("SinglePartition|REPARTITION_BY_NUM", node.text)
    if node.name in ("BroadcastExchange", "InMemoryRelation"):
        return False
    return any(map(_reads_adaptive_shuffle, node.children))


def uses_in(explained: str) -> Uses:
    """A site that only the logical plans have, as the optimizer found no rows for it, has none."""
    if not _MARK.search(explained):
        return {}
    logical, heading, physical = explained.rpartition(_PHYSICAL)
    dropped = [] if _COMMAND_RESULT.search(logical) else _MARK.findall(logical)
    uses: Uses = {site: [] for site, _, _ in dropped}
    for node in _parse(heading + physical).tree():
        # Other operators may quote a piece of the plan.
        if node.name == "Filter":
            for site, keeper, time in _MARK.findall(node.text):
                uses.setdefault(site, []).append(_use(node, keeper, time))
    return uses


def each(uses: Uses) -> Iterator[Use]:
    return (use for its in uses.values() for use in its)


def require_exact(uses: Uses) -> None:
    """Raises if the reports of sites that are used in these ways might be wrong."""
    if any(use.may_stop_early for use in each(uses)):
        raise Error(
            "this query has a limit that could stop a function that uses an accumulator part way "
            "through a partition, and lose what it added; use DataFrame.limit, or cache the frame",
            "suite",
        )
    for its in uses.values():
        runs = len({use.keeper for use in its if use.keeper}) + sum(not use.keeper for use in its)
        if runs > 1 and any(use.partitions_may_vary for use in its):
            raise Error(
                "this query runs a function that uses an accumulator twice on the result of a "
                "shuffle, which Spark may divide differently each time; cache the frame that is "
                "used twice",
                "suite",
            )


def kept_by(keeper: str, uses: Uses, *, all_of_them: bool = False) -> Uses:
    """The uses, once their plan has become an RDD that holds its shuffles."""

    def kept(use: Use) -> Use:
        its_keeper = use.keeper or (keeper if use.is_held or all_of_them else None)
        return replace(use, keeper=its_keeper, caches_above=0)

    return {site: list(map(kept, its)) for site, its in uses.items()}
