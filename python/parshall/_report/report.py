import difflib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from parshall import _core
from parshall._base.errors import Error, encodable
from parshall._base.text import one_line
from parshall._base.values import Value
from .entry import Entry
from .summary import outcome, run_error, totals, worst_first

FailOn = Literal["critical", "warning"]


class Sample(NamedTuple):
    """One of the first rows that failed a check."""

    place: str
    values: str


class FailedGroup(NamedTuple):
    """One of the worst groups of a check with `by`."""

    key: str
    message: str


class ChangedColumn(NamedTuple):
    """A column that differs between two tables, and in how many rows."""

    column: str
    rows: int


class DistributionBin(NamedTuple):
    """A range or a category, and the share of each table's values that it holds."""

    label: str
    here: float
    in_ref: float


@dataclass(frozen=True, kw_only=True)
class CheckResult:
    """The result of one check. It is true if the check passed.

    A row check that was evaluated has the three counts; any other check has `value`.
    """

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
    only_here: int | None = None
    only_in_ref: int | None = None
    changed: int | None = None
    repeated_here: int | None = None
    repeated_in_ref: int | None = None
    changed_columns: tuple[ChangedColumn, ...] = ()
    value_error: float | None = None
    distributions: tuple[DistributionBin, ...] = ()

    def __bool__(self) -> bool:
        return self.status == "passed"


def _result(fields: dict[str, Any]) -> CheckResult:
    for name, make in [
        ("samples", Sample._make),
        ("worst_groups", FailedGroup._make),
        ("changed_columns", ChangedColumn._make),
        ("distributions", DistributionBin._make),
    ]:
        fields[name] = tuple(map(make, fields.get(name, ())))
    return CheckResult(**fields)


def _number(text: str) -> float | Decimal:
    """A float, unless that would lose digits."""
    return float(text) if Decimal(repr(float(text))) == Decimal(text) else Decimal(text)


def read_json(text: str) -> dict[str, Any]:
    fields: dict[str, Any] = json.loads(text, parse_float=_number)
    return fields


def _checked(fail_on: FailOn) -> FailOn:
    if fail_on not in ("critical", "warning"):
        raise ValueError(f'fail_on must be "critical" or "warning", not {fail_on!r}')
    return fail_on


class Report:
    """The outcome of `parshall.check`. `str(report)` is the table that the command prints.

    It is false if the run failed or had an error, so that it can be asserted.
    """

    def __init__(self, report: _core.Report) -> None:
        self._report = report
        self._json = report.to_json()
        fields = report.fields()
        self.status: Literal["passed", "warned", "failed", "error"] = fields["status"]
        self.rows: int | None = fields.get("rows")
        self.left_out_rows: int | None = fields.get("left_out_rows")
        self.left_out_files: int | None = fields.get("left_out_files")
        self.scans: int = fields["scans"]
        self.notes: tuple[str, ...] = tuple(fields["notes"])
        # For a history: the groups of each anomaly check, their values, and whether they passed.
        self._group_values: dict[str, tuple[tuple[str, Value, bool], ...]] = {
            check["id"]: check.pop("group_values", ()) for check in fields["checks"]
        }
        self.checks: tuple[CheckResult, ...] = tuple(map(_result, fields["checks"]))
        self._lacks_rows: bool = fields["lacks_rows"]
        self._error: dict[str, Any] | None = fields.get("error")
        # Each check's latest entries, if the run had a history.
        self._history: dict[str, list[Entry]] = {}

    def to_json(self) -> str:
        """The report as JSON text."""
        return self._json

    def to_dict(self) -> dict[str, Any]:
        """The JSON report. A decimal with more digits than a float holds is a `Decimal`."""
        return read_json(self._json)

    def to_junit(self, *, name: str = "parshall", fail_on: FailOn = "critical") -> str:
        """JUnit XML, with a test case for each check."""
        from .formats.junit import report_as_junit

        return report_as_junit(self, name, _checked(fail_on))

    def to_markdown(self) -> str:
        """The report as GitHub's Markdown."""
        from .formats.markdown import report_as_markdown

        return report_as_markdown(self)

    def to_html(self, *, about: str = "") -> str:
        """A page that needs no other file. `about` is a line that says what was checked."""
        from .formats.page import report_as_html

        return report_as_html(self, about)

    def raise_for_failure(self, *, fail_on: FailOn = "critical") -> None:
        """Raises `ChecksFailed` where the command's exit status would not be 0."""
        if self._fails(_checked(fail_on)):
            raise ChecksFailed(self)

    def _fails(self, fail_on: FailOn) -> bool:
        return self.status != "passed" and (self.status, fail_on) != ("warned", "critical")

    def _add_note(self, note: str) -> None:
        self._report.add_note(encodable(note))
        self.notes, self._json = (*self.notes, encodable(note)), self._report.to_json()

    def __getstate__(self) -> dict[str, Any]:
        """The library's report cannot be pickled, and only the run adds notes to it."""
        return {**vars(self), "_report": None}

    def _repr_html_(self) -> str:
        from .formats.page import report_as_html

        return report_as_html(self, "", fragment=True)

    def __getitem__(self, check_id: str) -> CheckResult:
        """The result of the check with this id."""
        results = {result.id: result for result in self.checks}
        if check_id not in results:
            near = difflib.get_close_matches(str(check_id), results, n=1)
            hint = f"; did you mean {near[0]!r}?" if near else ""
            raise KeyError(f"no check has the id {check_id!r}{hint}")
        return results[check_id]

    def __iter__(self) -> Iterator[CheckResult]:
        return iter(self.checks)

    def __bool__(self) -> bool:
        return not self._fails("critical")

    def __repr__(self) -> str:
        return f"<parshall.Report {self.status}: {len(self.checks)} checks, {self.rows} rows>"

    def __str__(self) -> str:
        from .formats.terminal import report_as_text

        return report_as_text(self)


class ChecksFailed(Error):  # noqa: N818
    """What `Report.raise_for_failure` raises. `kind` is "data", unless the report has an error."""

    def __init__(self, report: Report) -> None:
        broken = [result for result in worst_first(report) if result.status != "passed"]
        lines = [f"{outcome(result)} {result.id}: {result.message}" for result in broken]
        lines += filter(None, [run_error(report), *(f"Note: {note}" for note in report.notes)])
        message = "\n  ".join([f"{report.status.upper()}: {totals(report)}", *map(one_line, lines)])
        super().__init__(message, report._error["kind"] if report._error else "data")
        self.report = report

    def __reduce__(self) -> tuple[type["ChecksFailed"], tuple[Report]]:
        return type(self), (self.report,)
