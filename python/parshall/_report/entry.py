"""What a history keeps of a report."""

import json
from typing import NamedTuple

from parshall._base.text import counted, moment
from .summary import outcome_of


class Entry(NamedTuple):
    """One check in one run."""

    dataset: str
    check_id: str
    time: int  # Microseconds since 1970.
    kind: str
    severity: str
    status: str
    run_status: str
    in_baseline: int
    run_rows: int | None = None
    value: str | None = None  # JSON, with all its digits.
    figure: float | None = None  # The value, if it is a finite number.
    judged_rows: int | None = None
    failed_rows: int | None = None
    skipped_rows: int | None = None
    judged_groups: int | None = None
    failed_groups: int | None = None

    @property
    def outcome(self) -> str:
        return outcome_of(self.status, self.severity)

    @property
    def when(self) -> str:
        return moment(self.time)

    @property
    def finding(self) -> str:
        if self.judged_rows is not None:
            return f"{self.failed_rows:,} of {counted(self.judged_rows, 'row')} failed"
        if self.judged_groups is not None:
            return f"{self.failed_groups:,} of {counted(self.judged_groups, 'group')} failed"
        if self.status == "error":
            return "not evaluated"
        if self.value is None:
            return "no value"
        return json.loads(self.value) if self.value.startswith('"') else self.value
