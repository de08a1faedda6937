"""The report as a table, and progress. Data is never read as markup or as a terminal's codes."""

import re
import sys
import time
from collections import Counter
from io import StringIO
from types import TracebackType
from typing import TYPE_CHECKING, Self

from ._report import CheckResult, Report

if TYPE_CHECKING:
    from rich.console import Console

_STYLES = {"passed": "green", "warned": "yellow", "failed": "bold red", "error": "bold magenta"}
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# Without a terminal there is no edge to wrap at, and logs are easier to search unwrapped.
_UNBOUNDED = 10_000


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def print_report(report: Report) -> None:
    if not sys.stdout.isatty():
        print(report_as_text(report))
        return
    from rich.console import Console

    _render(report, Console())


def report_as_text(report: Report) -> str:
    from rich.console import Console

    text = StringIO()
    _render(report, Console(file=text, width=_UNBOUNDED, color_system=None, force_jupyter=False))
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def _outcome(result: CheckResult) -> str:
    return "warned" if (result.status, result.severity) == ("failed", "warning") else result.status


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _render(report: Report, console: "Console") -> None:
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="bold")
    table.add_column("Status", no_wrap=True)
    table.add_column("Check", overflow="fold", max_width=max(16, console.width // 3))
    table.add_column("Finding", overflow="fold")
    for result in report.checks:
        outcome = _outcome(result)
        finding = Text(printable(result.message))
        for place, values in result.samples if outcome != "passed" else ():
            finding.append("\n  " + printable(f"{values} " if values else ""))
            finding.append(printable(place and f"at {place}"), style="dim")
        table.add_row(Text(outcome, _STYLES[outcome]), Text(printable(result.id)), finding)
    console.print(table)
    console.print()
    for note in report.notes:
        console.print(Text(printable(f"Note: {note}")))

    outcomes = Counter(map(_outcome, report.checks))
    tally = ", ".join(f"{outcomes[name]} {name}" for name in _STYLES if outcomes[name])
    rows = "" if report.rows is None else f"{_counted(report.rows, 'row')} in "
    summary = f": {tally}; {rows}{_counted(report.scans, 'scan')}"
    console.print(Text.assemble((report.status.upper(), _STYLES[report.status]), summary))


class ProgressLine:
    """One line on standard error, if that is a terminal and the run takes over half a second."""

    _ERASE = "\r\x1b[K"

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._enabled = sys.stderr.isatty()
        self._shown = False

    def __enter__(self) -> Self:
        return self

    def __call__(self, rows: int, share: float | None) -> None:
        elapsed = time.monotonic() - self._start
        if self._enabled and elapsed > 0.5:
            bar = "" if share is None else f"[{'#' * int(share * 20):.<20}] {share:4.0%}  "
            self._write(f"{self._ERASE}{bar}{_counted(rows, 'row')}, {elapsed:.0f} s")
            self._shown = True

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        if self._shown:
            self._write(self._ERASE)

    @staticmethod
    def _write(text: str) -> None:
        print(text, end="", file=sys.stderr, flush=True)
