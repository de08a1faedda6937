"""What a history offers, wherever it is stored."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

from parshall._report.entry import Entry
from .groups import GroupEntry

LAST_TIME = 2**63 - 1
COLUMNS = ", ".join(Entry._fields)
# A stored history may have 0 for an anomaly check that passed in a run which another check failed.
IN_BASELINE = (
    "(in_baseline <> 0 OR (kind = 'anomaly' AND status = 'passed' AND coalesce(run_rows, 1) <> 0))"
)
READ_COLUMNS = COLUMNS.replace("in_baseline", f"CAST({IN_BASELINE} AS integer) AS in_baseline")
SECONDS_TO_WAIT = 120
# From the entry of each anomaly check with `by` to those of its groups.
GroupsOfEntries = Mapping[Entry, Sequence[GroupEntry]]


class History(Protocol):
    """Each method is one transaction, so no lock is held while the data is read."""

    def create(self) -> None:
        """Makes it if it is missing, and requires it to be a history that can be written."""

    def verify(self) -> None:
        """Requires it to be a history that can be read."""

    def record(
        self, entries: Iterable[Entry], replaces: bool = True, groups: GroupsOfEntries | None = None
    ) -> None:
        """`replaces` says what becomes of an entry that the history has for the same time."""

    def accept(self, dataset: str, start: int, end: int, checks: Iterable[str]) -> int:
        """Puts the entries from `start` up to `end` in the baseline, and counts them."""

    def baselines(self, dataset: str, checks: Iterable[str]) -> dict[str, list[tuple[int, float]]]:
        """Each check's times and figures, in any order."""

    def datasets(self) -> list[str]:
        """Their names, sorted."""

    def counts(self, dataset: str) -> dict[str, int]:
        """How many entries each check has, in the order of their ids."""

    def latest(
        self, dataset: str, checks: Iterable[str], most: int | None, until: int = LAST_TIME
    ) -> dict[str, list[Entry]]:
        """Each check's last entries, in the order of time."""

    def group_ids(self, dataset: str, check: str) -> list[str]:
        """The groups that an anomaly check has ever had, sorted."""

    def latest_of_groups(
        self,
        dataset: str,
        check: str,
        ids: Sequence[str],
        most: int | None,
        until: int = LAST_TIME,
        condition: str = "1 = 1",
    ) -> list[GroupEntry]:
        """Each group's last entries that meet a condition in SQL, in any order."""

    def accept_groups(
        self, dataset: str, start: int, end: int, check: str, ids: Sequence[str]
    ) -> int:
        """As `accept`, for these groups of one check."""

    def close(self) -> None:
        """Gives up any connection. The next method makes another."""
