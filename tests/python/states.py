"""What the tests of kept state share."""

import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import parshall


def save(path, **columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), path, row_group_size=4)
    return path


def metric(expr, **more):
    return {"id": expr, "check": "metric", "expr": expr, "min": -1e18, **more}


def files_read(report):
    [count] = [m[1] for note in report.notes if (m := re.match(r"state: read (\d+) of", note))]
    return int(count)


def state_notes(report):
    return "\n".join(note for note in report.notes if note.startswith("state: "))


def assert_same(report, full):
    """All of it but the state's own notes, the count of scans, and the rounding of floats."""
    assert (report.status, report.rows) == (full.status, full.rows)
    assert [note for note in report.notes if not note.startswith("state: ")] == list(full.notes)
    for ours, theirs in zip(report.checks, full.checks, strict=True):
        if isinstance(theirs.value, float):
            assert (ours.id, ours.status) == (theirs.id, theirs.status)
            assert ours.value == pytest.approx(theirs.value, rel=1e-9, abs=1e-12, nan_ok=True)
        else:
            assert ours == theirs


def as_full_run(data, suite, state, **options):
    """The report with the state, once it is seen to be that of a run without."""
    options.setdefault("now", "2025-03-02")
    report = parshall.check(data, suite, state=state, **options)
    assert_same(report, parshall.check(data, suite, **options))
    return report


def stored(state):
    return sorted(state.rglob("*.state"))
