"""Which of an anomaly check's groups the command shows or accepts."""

from collections import defaultdict
from collections.abc import Sequence

from parshall._report.entry import Entry
from .groups import GroupEntry
from .history import History
from .view import Series

_LEAST_DIGITS = 12


def chosen_groups(store: History, last: Entry, names: Sequence[str] | None) -> list[GroupEntry]:
    """The latest entry of each group of a check, or of those that have one of these names.

    Those that failed come first, and then those that were seen last.
    """
    check = last.dataset, last.check_id
    may_have_groups = last.judged_groups is not None or last.status == "error"
    ids = store.group_ids(*check) if last.kind == "anomaly" and may_have_groups else []
    if not ids:
        return []
    named = store.latest_of_groups(*check, ids, 1, condition="group_key IS NOT NULL")
    keys = {entry.group_id: entry.group_key for entry in named}
    latest = [
        entry._replace(group_key=keys.get(entry.group_id))
        for entry in store.latest_of_groups(*check, ids, 1)
    ]
    return sorted(
        (entry for entry in latest if names is None or any(is_named(entry, n) for n in names)),
        key=lambda entry: (-entry.time, entry.status == "passed", entry.label),
    )


def is_named(entry: GroupEntry, name: str) -> bool:
    """A name is a key as reports show it, or the start of a digest."""
    digits = name.removeprefix("group ")
    return name == entry.group_key or (
        len(digits) >= _LEAST_DIGITS and entry.group_id.startswith(digits)
    )


def with_groups(
    store: History, series: Series, names: Sequence[str] | None, runs: int | None, most: int | None
) -> Series:
    """The series with the last `runs` entries of up to `most` groups, or of all that are named."""
    groups = chosen_groups(store, series.entries[-1], names)
    ids = [entry.group_id for entry in groups[: None if names else most]]
    if not ids:
        return series
    found = defaultdict(list)
    for entry in sorted(store.latest_of_groups(series.dataset, series.check_id, ids, runs)):
        found[entry.group_id].append(entry)
    shown = [found[group] for group in ids if group in found]
    return series._replace(groups=shown, other_groups=len(groups) - len(ids))
