"""A store is a cache or shuffle that keeps a function's result. Its partitions count once."""

import threading
from collections import defaultdict
from dataclasses import dataclass, field

from ._accumulator import LOCK
from ._task import Report


@dataclass
class Store:
    first_action: str | None = None
    counted_by: dict[tuple[str, int | str], str] = field(default_factory=dict)
    # Reports wait for an action that succeeds, which may find the result stored and get none.
    owed: list[Report] = field(default_factory=list)
    filling: threading.Lock = field(default_factory=threading.Lock)
    is_filled: bool = False
    # Another cache or an RDD can compute it again, even after it is unpersisted.
    is_nested: bool = False

    def claim(self, action: str) -> list[Report]:
        """The reports of the partitions that no other action has counted, under LOCK."""
        self.first_action = self.first_action or action
        owed, self.owed = self.owed, []
        return [
            r for r in owed if self.counted_by.setdefault((r.site, r.partition), action) == action
        ]

    def take_back(self, action: str, reports: list[Report]) -> None:
        """Owes the reports again, as the action that claimed them no longer counts."""
        self.owed += reports
        if self.first_action == action:
            self.first_action = None
        for report in reports:
            self.counted_by.pop((report.site, report.partition), None)


_stores: defaultdict[str, Store] = defaultdict(Store)


def named(store: str) -> Store:
    with LOCK:
        return _stores[store]


def is_filled(store: str | None) -> bool:
    return store is not None and store in _stores and _stores[store].is_filled


def carry_on(earlier: list[Store], store: str) -> None:
    """Spark has planned a filled cache again, under another name."""
    with LOCK:
        kept = _stores[store]
        kept.is_filled = True
        for old in earlier:
            kept.first_action = kept.first_action or old.first_action
            kept.owed += old.owed


def forget(store: str) -> None:
    """Frees the memory of a store that has ended."""
    with LOCK:
        if store in _stores and not _stores[store].is_nested:
            del _stores[store]
