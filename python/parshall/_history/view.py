"""A history as text, JSON or a page."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from parshall._base.text import counted, one_line
from parshall._base.values import to_datetime
from parshall._report.entry import Entry
from parshall._report.formats.html import render
from parshall._report.formats.plot import plot_of
from parshall._report.formats.terminal import STYLES

if TYPE_CHECKING:
    from rich.console import Console


class Series(NamedTuple):
    dataset: str
    check_id: str
    # The latest of `total`, in the order of time.
    entries: list[Entry]
    total: int

    @property
    def extent(self) -> str:
        runs = counted(self.total, "run")
        return (
            runs if len(self.entries) == self.total else f"the last {len(self.entries)} of {runs}"
        )


def draw_history(history: Sequence[Series], console: "Console") -> None:
    from rich.table import Table
    from rich.text import Text

    if not history:
        console.print("No run has been recorded.")
    for number, series in enumerate(history):
        if number > 0:
            console.print()
        name = one_line(f"{series.dataset}: {series.check_id}")
        console.print(Text.assemble((name, "bold"), f" ({series.extent})"))
        table = Table("Time (UTC)", "Status", "Baseline", box=None, pad_edge=False)
        table.add_column("Figure", overflow="fold")
        for entry in series.entries:
            table.add_row(
                entry.when,
                Text(entry.outcome, STYLES[entry.outcome]),
                "yes" if entry.in_baseline else "no",
                Text(one_line(entry.finding)),
            )
        console.print(table)


def _entry_as_json(entry: Entry) -> str:
    fields = {
        "dataset": entry.dataset,
        "id": entry.check_id,
        "time": str(to_datetime(entry.time, "")).replace(" ", "T").replace("+00:00", "Z"),
        "check": entry.kind,
        "severity": entry.severity,
        "status": entry.status,
        "run_status": entry.run_status,
        "in_baseline": bool(entry.in_baseline),
        "rows": entry.run_rows,
    }
    counts = "judged_rows", "failed_rows", "skipped_rows", "judged_groups", "failed_groups"
    fields |= {name: count for name in counts if (count := getattr(entry, name)) is not None}
    text = json.dumps(fields, ensure_ascii=False)
    if entry.judged_rows is not None:
        return text
    return f'{text[:-1]}, "value": {entry.value or "null"}}}'


def history_as_json(history: Sequence[Series]) -> str:
    entries = ",".join(f"\n  {_entry_as_json(e)}" for series in history for e in series.entries)
    return f'{{"entries": [{entries}\n]}}'


def history_as_html(history: Sequence[Series]) -> str:
    return render("history.html", history=history, plot_of=plot_of)
