"""The report as a page for someone who did not write the suite."""

from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

from parshall._base.text import counted
from parshall._report.summary import (
    left_out,
    named_groups,
    other_groups,
    outcome,
    run_error,
    worst_first,
)
from .html import render
from .plot import Plot, plot_of

if TYPE_CHECKING:
    from parshall._report.report import CheckResult, Report


class _Card(NamedTuple):
    result: "CheckResult"
    outcome: str
    # Each as the failed count, the judged count and what they count.
    bars: list[tuple[int, int, str]]
    groups: list[tuple[str, str]]
    other_groups: str
    plot: Plot | None


def _card(report: "Report", result: "CheckResult") -> _Card:
    counts = [
        (result.failed_rows, result.judged_rows, "row"),
        (result.failed_groups, result.judged_groups, "group"),
    ]
    return _Card(
        result,
        outcome(result),
        [(failed, judged, noun) for failed, judged, noun in counts if failed and judged],
        named_groups(result),
        other_groups(result),
        plot_of(report._history.get(result.id, ())),
    )


def _verdict(report: "Report", outcomes: Counter[str]) -> str:
    checks = counted(len(report.checks), "check")
    if report.status == "passed":
        return "The data passed every check" if report.checks else "No check was run"
    if report.status == "warned":
        return "The data passed, with warnings"
    if report.status == "failed":
        return f"The data failed {outcomes['failed']} of {checks}"
    if outcomes["error"]:
        failed = f", and {outcomes['failed']} failed" if outcomes["failed"] else ""
        return f"{outcomes['error']} of {checks} could not be run{failed}"
    return "The data could not be checked"


def report_as_html(report: "Report", about: str, fragment: bool = False) -> str:
    outcomes = Counter(map(outcome, report.checks))
    return render(
        "report.html",
        fragment=fragment,
        report=report,
        about=about,
        verdict=_verdict(report, outcomes),
        outcomes=outcomes,
        left_out=left_out(report),
        error=run_error(report),
        cards=[_card(report, result) for result in worst_first(report)],
    )
