"""What every form of the report says in the same words."""

from collections import Counter
from typing import TYPE_CHECKING

from parshall._base.text import counted

if TYPE_CHECKING:
    from .report import CheckResult, Report

# The outcomes, from best to worst.
OUTCOMES = ("passed", "warned", "failed", "error")


def outcome_of(status: str, severity: str) -> str:
    return "warned" if (status, severity) == ("failed", "warning") else status


def outcome(result: "CheckResult") -> str:
    return outcome_of(result.status, result.severity)


def worst_first(report: "Report") -> list["CheckResult"]:
    return sorted(report.checks, key=lambda result: -OUTCOMES.index(outcome(result)))


def run_error(report: "Report") -> str | None:
    """An error that is not some check's own."""
    is_of_a_check = any(result.status == "error" for result in report.checks)
    return None if report._error is None or is_of_a_check else report._error["message"]


def totals(report: "Report") -> str:
    """The run's totals, such as "1 passed, 1 failed; 10 rows in 1 scan"."""
    if not report.checks:
        return "no check was run"
    outcomes = Counter(map(outcome, report.checks))
    checks = ", ".join(f"{outcomes[name]} {name}" for name in OUTCOMES if outcomes[name])
    rows = "" if report.rows is None else f"{counted(report.rows, 'row')} in "
    counts = [checks, f"{rows}{counted(report.scans, 'scan')}", left_out(report)]
    return "; ".join(filter(None, counts))


def left_out(report: "Report") -> str:
    """What the suite's `where` kept from the checks, if anything."""
    parts = [counted(report.left_out_rows, "row")] if report.left_out_rows else []
    if report.left_out_files:
        parts.append(f"the uncounted rows of {counted(report.left_out_files, 'unread file')}")
    return f"the suite's where left out {' and '.join(parts)}" if parts else ""


def named_groups(result: "CheckResult") -> list[tuple[str, str]]:
    """A run that shows no samples has no keys."""
    return [
        (key or f"group {number}", message)
        for number, (key, message) in enumerate(result.worst_groups, 1)
    ]


def other_groups(result: "CheckResult") -> str:
    more = (result.failed_groups or 0) - len(result.worst_groups)
    return f"and {counted(more, 'more group')}" if more > 0 and result.worst_groups else ""


def details(result: "CheckResult") -> list[tuple[str, str]]:
    """The lines under a finding, each as its main part and an aside."""
    lines = [(f"{key}: {message}", "") for key, message in named_groups(result)]
    if more := other_groups(result):
        lines.append(("", more))
    return lines + [(values, place and f"at {place}") for place, values in result.samples]


def finding(result: "CheckResult") -> list[str]:
    return [result.message, *(" ".join(filter(None, line)) for line in details(result))]
