"""What one run of a query adds: for each site, the latest attempt at each partition of one scan."""

import pickle
from collections import defaultdict
from collections.abc import Hashable
from typing import Any

from parshall import _core
from parshall._base.errors import Error
from parshall.spark.plan import _marks
from . import _accumulator, _plans, _stores
from ._plans import Use, Uses
from ._task import Report


class Count:
    """The reports of one run of a query. The caller holds the accumulators' LOCK."""

    def __init__(self, name: str, uses: Uses) -> None:
        self._name = name
        self._uses = {_marks.id_of(site): its for site, its in uses.items()}
        self._keys = {_marks.id_of(site): _marks.keys_of(site) for site in uses}
        # A cache may end before its action is over.
        self._stores = {u.store: _stores.named(u.store) for u in _plans.each(uses) if u.store}
        # The reports by store. None stands for the uses whose result nothing stores.
        self._reports: defaultdict[str | None, list[Report]] = defaultdict(list)

    def take(self, report: Report, filling: str | None = None) -> None:
        """A cache counts only in the job that is `filling` it."""
        for store, use in {use.store: use for use in self._uses[report.site]}.items():
            if store and (store == filling or not use.cache):
                self._stores[store].owed.append(report)
            elif not store and not filling:
                self._reports[None].append(report)

    def publish(self, holder: Hashable | None, *, is_peek: bool = False) -> None:
        for name, store in self._stores.items():
            self._reports[name] += store.claim(self._name)
        partials: dict[str, list[Any]] = {key: [] for its in self._keys.values() for key in its}
        in_part: set[str] = set()
        # In an order that does not depend on when they came, so that floats round the same.
        for site in sorted(self._uses):
            scans = [self._scan(site, use, is_peek) for use in self._uses[site]]
            is_whole, reports = max(scans, key=lambda s: (s[0], len(s[1])), default=(False, []))
            if not is_whole:
                in_part.update(self._keys[site])
            for report in reports:
                for key, added in partials_of(report).items():
                    partials[key].append(added)
        _accumulator.publish(partials, holder, in_part)

    def take_back(self) -> None:
        for name, store in self._stores.items():
            store.take_back(self._name, self._reports[name])

    def _scan(self, site: str, use: Use, is_peek: bool) -> tuple[bool, list[Report]]:
        """Whether the use saw all of the frame's rows, and the use's reports."""
        reports = [report for report in self._reports[use.store] if report.site == site]
        if use.is_of_groups:
            reports = [report._replace(partition=report.task, by_task=True) for report in reports]
        if use.store:
            is_whole = self._stores[use.store].first_action == self._name
        else:
            _require_one_execution(reports)
            is_whole = not is_peek
        is_whole &= not use.path.is_peek and (bool(reports) or not use.path.may_be_skipped)
        return is_whole, _latest(_without_resampling(reports) if use.path.is_sampled else reports)


def partials_of(report: Report) -> dict[str, Any]:
    added: dict[str, Any] | str = pickle.loads(report.partials)
    if isinstance(added, str):
        raise Error(f"what was added to an accumulator cannot be pickled: {added}", "suite")
    return added


def _without_resampling(reports: list[Report]) -> list[Report]:
    """A sort samples every partition, and then the large ones again in tasks numbered from 0."""
    first = min((report.stage for report in reports), default=0)
    sampled = {report.partition for report in reports if report.stage == first}
    return [report for report in reports if not report.by_task or report.partition in sampled]


def _latest(reports: list[Report]) -> list[Report]:
    _require_distinct_names(reports)
    attempts: defaultdict[tuple[int | str, int], list[Report]] = defaultdict(list)
    for report in reports:
        its = attempts[report.partition, report.attempt]
        # After coalesce a task reads several partitions, and `by_task` does not tell them apart.
        its[:] = [*its, report] if report.by_task else [report]
    ordered = sorted({partition for partition, _ in attempts}, key=lambda p: (type(p) is str, p))
    numbers = {partition: number for number, partition in enumerate(ordered)}
    numbered = [
        (numbers[partition], attempt, its) for (partition, attempt), its in attempts.items()
    ]
    return [report for its in _core.latest_attempts(numbered, len(numbers)) for report in its]


def _require_one_execution(reports: list[Report]) -> None:
    if len({report.execution for report in reports} - {None}) > 1:
        raise Error(
            "Spark ran a function that uses an accumulator in two queries where its plan showed "
            "one, so nothing was added; cache the function's frame",
            "suite",
        )


def _require_distinct_names(reports: list[Report]) -> None:
    tasks: dict[tuple[int | str, int], int] = {}
    for report in reports:
        first = tasks.setdefault((report.partition, report.stage), report.task)
        if report.may_share_name and first != report.task:
            raise Error(
                "in an RDD, groups whose keys are NaN or times cannot be told apart, nor "
                "what they added to an accumulator; cache the frame before taking its rdd",
                "suite",
            )
