"""Reads a plan, to see how it runs the functions that hold accumulators."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any

from parshall._base.errors import Error
from parshall.spark.compat import _private, _settings
from parshall.spark.plan import _marks, _paths
from parshall.spark.plan._explain import OPTIMIZED, PHYSICAL, Node, parse
from parshall.spark.plan._paths import Path

_PLANNED = "planned_"
_CACHE = "InMemoryRelation"
# A command's frame shows the query that has already run.
_COMMAND_RESULT = re.compile(r"^[ :|+-]*CommandResult ", re.MULTILINE)
_CUT_SHORT = re.compile(
    r"more characters\s*\Z|Truncated plan of|(EvalPython|Expand) .* more fields"
)
_UNCUT = {
    "spark.sql.maxPlanStringLength": "2147483632",
    "spark.sql.debug.maxToStringFields": "9999",
}
_UNPRUNED = {"spark.sql.optimizer.dynamicPartitionPruning.enabled": "false"}

_TWICE = "the query runs it more than once"
HIDDEN = "Spark does not show how it will be run"


@dataclass(frozen=True)
class Use:
    """One place in a plan where a site runs."""

    frame: str | None  # The mark or cover of the smallest frame that has it.
    path: Path = field(default_factory=Path)
    store: str | None = None  # The cache or shuffle that holds its result between actions.
    caches_above: int = 0  # 0 if the store is behind an RDD.
    depth: int = 0
    # The function is grouped, and not behind an RDD, which could renumber its tasks.
    is_of_groups: bool = False
    inner_hazard: str | None = None  # A hazard that no cache of its frame would remove.

    @property
    def cache(self) -> str | None:
        """The use's store, if that is a frame's cache."""
        return self.store if self.store and self.store.startswith(_PLANNED) else None

    @property
    def hazard(self) -> str | None:
        return self.inner_hazard or self.path.hazard

    def with_hazard(self, hazard: str) -> Use:
        return replace(self, path=replace(self.path, hazard=self.path.hazard or hazard))


# A site has none if the optimizer has found that no row reaches it.
Uses = dict[str, list[Use]]


@dataclass(frozen=True)
class _Place:
    site: str
    node: Node
    frame: Node | None
    use: Use

    @property
    def cache(self) -> Node | None:
        return _cache_above(self.node)


def _cache_above(node: Node) -> Node | None:
    return next((above for above in node.above() if above.name == _CACHE), None)


def _within_cache(node: Node) -> list[Node]:
    return list(takewhile(lambda above: above.name != _CACHE, node.above()))


def _marks_of(node: Node) -> list[tuple[str, str, str]]:
    """A scan quotes the filter above it."""
    return [] if "Scan" in node.name else _marks.MARK.findall(node.text)


def _use(node: Node, frame: str | None, time: str, path: Path) -> Use:
    caches = sum(above.name == _CACHE for above in node.above())
    use = Use(frame, path, _PLANNED + time if caches else None, caches, len(list(node.above())))
    if caches and not time:
        return replace(use, inner_hazard="its cache cannot be told from others")
    return replace(use, path=replace(path, is_drained=True)) if caches else use


def _marked(node: Node) -> Iterator[_Place]:
    for site, store, time in _marks_of(node):
        if _marks.is_site(site):
            use = _use(node, site, time, _paths.follow([node, *_within_cache(node)]))
            use = replace(use, is_of_groups=any("GroupsIn" in one.name for one in node.children))
            kept = Use(site, Path(is_drained=True, is_joined=use.path.is_joined), store)
            yield _Place(site, node, node, kept if store else use)


def _called(node: Node) -> Iterator[_Place]:
    if not node.name.endswith("EvalPython"):
        return
    above = _within_cache(node)
    # The worker counts one of the copies that Spark makes of a call within an operator.
    for site in dict.fromkeys(_marks.calls_in(node.text)):
        frame = next(filter(_marks_of, above), None)
        mark, _, time = _marks_of(frame)[0] if frame else (None, "", "")
        use = _use(node, mark, time, _paths.follow(above))
        inner = _paths.follow(above[: above.index(frame)] if frame else above)
        hazard = use.inner_hazard or inner.hazard or _paths.hazard_beneath(node)
        yield _Place(site, node, frame, replace(use, inner_hazard=hazard))


def _with_repeats_as_hazards(places: list[_Place]) -> list[Use]:
    """Two scans of one frame may divide its rows differently."""

    def judged(one: _Place) -> Use:
        use, others = one.use, [other for other in places if other is not one]
        if any(other.frame is one.frame or other.use.frame != use.frame for other in others):
            return replace(use, inner_hazard=_TWICE)
        # Even a filled cache runs it again after an eviction.
        is_repeated = any(other.cache is one.cache or not use.store for other in others)
        return (
            use.with_hazard(_TWICE) if is_repeated and (use.caches_above or not use.store) else use
        )

    return list(map(judged, places))


def _evaluated_in(plan: str) -> list[str]:
    return _marks.calls_in("\n".join(re.findall("EvalPython .*", plan)))


def uses_in(explained: str) -> Uses:
    if "parshall_" not in explained and not _evaluated_in(explained):
        return {}
    logical, _, physical = explained.rpartition(PHYSICAL)
    if _COMMAND_RESULT.search(logical):
        logical = ""
    marked = [name for name, _, _ in _marks.MARK.findall(logical) if _marks.is_site(name)]
    uses: Uses = {site: [] for site in marked + _marks.numbered_calls(logical)}
    # A site is hidden until the physical plan shows it.
    optimized = logical.partition(OPTIMIZED)[2]
    for site, store, _ in _marks.MARK.findall(optimized):
        if _marks.is_site(site):
            uses[site] = [Use(site, Path(None if store else HIDDEN), store or None)]
    uses |= {site: [Use(None, inner_hazard=HIDDEN)] for site in _evaluated_in(optimized)}
    places: defaultdict[str, list[_Place]] = defaultdict(list)
    for node in parse(PHYSICAL + physical).tree():
        for place in *_marked(node), *_called(node):
            places[place.site].append(place)
    return uses | {site: _with_repeats_as_hazards(its) for site, its in places.items()}


def in_full(spark: Any, explain: Callable[[], str]) -> str:
    try:
        text = explain()
    except Exception as error:
        # Spark fails to copy a WITH query that has a mark and prunes partitions. It need not copy
        # one that is held.
        if "ReplaceCTERefWithRepartition" not in str(error):
            raise
        with _settings.changed(spark, _UNCUT | _UNPRUNED):
            return explain()
    if _CUT_SHORT.search(text):
        with _settings.changed(spark, _UNCUT):
            return explain()
    return text


def read(frame: Any, mode: str = "extended") -> Uses:
    return uses_in(in_full(frame.sparkSession, lambda: _private.explained(frame, mode)))


def each(uses: Uses) -> Iterator[Use]:
    return (use for its in uses.values() for use in its)


def calls(uses: Uses) -> Iterator[Use]:
    """The uses of sites that have no frame of their own."""
    return (use for site, its in uses.items() for use in its if use.frame != site)


def hidden(uses: Uses) -> Uses:
    """The uses of a frame that is given to an operator that plans its own queries."""
    return {
        site: [use if use.store else use.with_hazard(HIDDEN) for use in its]
        for site, its in uses.items()
    }


def skippable(uses: Uses) -> Uses:
    """The uses of an action that may never read the frame, as a write if its table exists."""
    return {
        site: [replace(use, path=replace(use.path, may_be_skipped=True)) for use in its]
        for site, its in uses.items()
    }


def refusal(hazard: str, way_round: str) -> Error:
    return Error(
        f"a function that uses an accumulator cannot be counted here, as {hazard}; {way_round}",
        "suite",
    )


def kept_by(store: str, uses: Uses, *, all_of_them: bool = False) -> Uses:
    """The uses, once their plan has become an RDD that holds its shuffles."""

    def kept(use: Use) -> Use:
        its_store = use.store or (store if use.path.is_kept_by_rdd or all_of_them else None)
        return replace(
            use,
            store=its_store,
            caches_above=0,
            is_of_groups=use.is_of_groups and bool(use.cache),
        )

    return {site: list(map(kept, its)) for site, its in uses.items()}


def marked(frame: Any, uses: Uses) -> Any:
    """Marks the sites on a frame whose plan starts from an RDD, and so does not show them."""
    for site, its in uses.items():
        for store in {use.store for use in its}:
            frame = frame.filter(_marks.mark(site, store))
    return frame
