"""A run over no rows is no level to judge the next by."""

import pyarrow as pa
import pytest

import parshall

CHECKS = [{"check": "anomaly", "max_relative_change": 0.2, "direction": "up"}]


def statuses(tmp_path, suite, days):
    return [
        parshall.check(
            pa.table({"id": pa.array(range(rows), pa.int64())}),
            suite,
            history=tmp_path / "h.db",
            now=f"2025-03-0{day}",
        ).status
        for day, rows in enumerate(days, 1)
    ]


@pytest.mark.parametrize("days", [[100, 0, 100], [0, 100, 100]])
def test_a_run_that_is_warned_for_no_rows_stays_out(tmp_path, days):
    assert statuses(tmp_path, CHECKS, days) == ["warned", "warned", "passed"]


def test_it_counts_if_the_suite_allows_it(tmp_path):
    suite = {"allow_empty": True, "checks": CHECKS}
    assert statuses(tmp_path, suite, [0, 100]) == ["warned", "failed"]
