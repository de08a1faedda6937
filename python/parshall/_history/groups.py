"""What a history keeps of each group of an anomaly check with `by`."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from parshall._report.entry import Entry

# The value of a group that a run lacked, as JSON.
VANISHED = '"vanished"'
DAY = 86_400_000_000


class GroupEntry(NamedTuple):
    """One group of one check in one run."""

    dataset: str
    check_id: str
    group_id: str  # A digest of the key's values.
    time: int
    group_key: str | None  # "region = 'north'", unless the run showed no samples.
    status: str
    in_baseline: int
    value: str | None
    figure: float | None

    @property
    def label(self) -> str:
        return self.group_key or f"group {self.group_id[:12]}"

    def as_entry(self, check: Entry) -> Entry:
        """For a table or a plot. `check` is any entry of its check."""
        head = self.dataset, self.check_id, self.time, check.kind, check.severity, self.status
        return Entry(*head, "", self.in_baseline, value=self.value, figure=self.figure)


GROUP_COLUMNS = ", ".join(GroupEntry._fields)


def known_groups(table: str, of_check: str) -> str:
    """The SQL for the ids of a check's groups. It steps through the index, unlike DISTINCT."""
    least = f"SELECT min(group_id) FROM {table} WHERE {of_check}"
    return f"""WITH RECURSIVE known (id) AS ({least} UNION ALL
        SELECT ({least} AND group_id > id) FROM known WHERE id IS NOT NULL)
        SELECT id FROM known WHERE id IS NOT NULL"""


def baseline_parts(now: int, window: int, same_weekday: bool) -> list[tuple[int, str]]:
    """Which of a group's entries a run can need: pairs of how many, and a condition in SQL."""
    valued = "in_baseline <> 0 AND figure IS NOT NULL"
    settled = f"in_baseline <> 0 AND (figure IS NOT NULL OR value = '{VANISHED}')"
    if not same_weekday:
        return [(window, valued), (1, settled)]
    today = now // DAY * DAY
    weekday = f" AND time < {today} AND ({today - 1} - time) / {DAY} % 7 = 6"
    return [(window, valued + weekday), (1, settled + weekday), (1, settled)]


def as_past(entries: Iterable[GroupEntry]) -> list[tuple[int, float, str]]:
    """In the form that the core takes, where NaN is an absence that was accepted."""
    return [
        (
            entry.time,
            math.nan if entry.figure is None else entry.figure,
            " ".join(filter(None, [entry.group_id, entry.group_key])),
        )
        for entry in entries
    ]
