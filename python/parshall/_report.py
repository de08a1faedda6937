import json
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from ._values import Value


class Sample(NamedTuple):
    """One of the first rows that failed a check."""

    place: str
    values: str


class FailedGroup(NamedTuple):
    """One of the worst groups of a check with `by`."""

    key: str
    message: str


@dataclass(frozen=True, kw_only=True)
class CheckResult:
    """A row check that was evaluated has the three counts; any other check has `value`."""

    id: str
    check: str
    severity: Literal["critical", "warning"]
    status: Literal["passed", "failed", "error"]
    message: str
    value: Value = None
    judged_rows: int | None = None
    failed_rows: int | None = None
    skipped_rows: int | None = None
    samples: tuple[Sample, ...] = ()
    judged_groups: int | None = None
    failed_groups: int | None = None
    worst_groups: tuple[FailedGroup, ...] = ()


def _result(fields: dict[str, Any]) -> CheckResult:
    fields["samples"] = tuple(map(Sample._make, fields["samples"]))
    fields["worst_groups"] = tuple(map(FailedGroup._make, fields.get("worst_groups", ())))
    return CheckResult(**fields)


def _number(text: str) -> float | Decimal:
    """A float, unless that would lose digits."""
    return float(text) if Decimal(repr(float(text))) == Decimal(text) else Decimal(text)


class Report:
    """The outcome of `parshall.check`. `str(report)` is the table that the command prints."""

    def __init__(self, text: str, checks: list[dict[str, Any]]) -> None:
        self._json = text
        fields = self.to_dict()
        self.status: Literal["passed", "warned", "failed", "error"] = fields["status"]
        self.rows: int | None = fields["rows"]
        self.scans: int = fields["scans"]
        self.notes: tuple[str, ...] = tuple(fields["notes"])
        self.checks: tuple[CheckResult, ...] = tuple(map(_result, checks))

    def to_json(self) -> str:
        return self._json

    def to_dict(self) -> dict[str, Any]:
        """The JSON report. A decimal with more digits than a float holds is a `Decimal`."""
        fields: dict[str, Any] = json.loads(self._json, parse_float=_number)
        return fields

    def __repr__(self) -> str:
        return f"<parshall.Report {self.status}: {len(self.checks)} checks, {self.rows} rows>"

    def __str__(self) -> str:
        from ._terminal import report_as_text

        return report_as_text(self)
