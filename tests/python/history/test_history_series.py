"""Which runs make up a check's series and its baseline."""

import json
import os
import stat

import pyarrow as pa
import pytest

import parshall
from helpers import cli, query, write
from parshall._history.file import HistoryFile

FILLED = {"id": "filled", "check": "not_null", "column": "x"}
VOLUME = {"id": "volume", "check": "anomaly", "max_relative_change": 0.2}


@pytest.fixture
def history(tmp_path):
    return tmp_path / "history.db"


def run(history, day, data, suite=(FILLED, VOLUME), **options):
    options.setdefault("dataset", "orders")
    return parshall.check(data, suite, history=history, now=f"2025-03-{day:02}", **options)


def with_a_null(rows):
    return pa.table({"x": [None, *range(rows - 1)]})


@pytest.mark.parametrize("other", [FILLED, FILLED | {"column": "misspelt"}])
def test_only_its_own_failure_keeps_a_figure_out_of_the_baseline(history, other):
    days = enumerate([100, 100, 3, 3, 100], 1)
    results = [run(history, d, with_a_null(rows), [other, VOLUME]).checks[1] for d, rows in days]
    assert [r.status for r in results] == ["passed", "passed", "failed", "failed", "passed"]


def test_a_stored_figure_that_another_check_kept_out_counts(history):
    run(history, 1, with_a_null(100))
    query(history, "UPDATE entries SET in_baseline = 0")
    assert run(history, 2, with_a_null(3)).checks[1].status == "failed"
    shown = HistoryFile(history).latest("orders", ["volume"], None)["volume"]
    assert [entry.in_baseline for entry in shown] == [1, 0]


def test_a_run_that_cannot_read_its_data_is_an_error_in_the_history(history, tmp_path):
    run(history, 1, pa.table({"x": [1, 2]}))
    broken = write(tmp_path / "a.parquet", "PAR1 and no more")
    for day, data in [(1, broken), (2, tmp_path / "gone.csv"), (3, broken)]:
        with pytest.raises(parshall.Error, match=data.name):
            run(history, day, data)
    shown = cli("history", history, "--check", "volume", "--format", "json").stdout
    assert [(e["status"], e["in_baseline"], e["value"]) for e in json.loads(shown)["entries"]] == [
        ("passed", True, 2),
        ("error", False, None),
        ("error", False, None),
    ]
    text = cli("history", history, "--output", tmp_path / "h.html", "--output", "-").stdout
    assert text.count("error") == 4
    assert "not evaluated (error)" in (tmp_path / "h.html").read_text()
    assert run(history, 3, pa.table({"x": [1, 2]})).status == "passed"
    assert query(history, "SELECT count(*) FROM entries WHERE status = 'error'") == [(2,)]


def test_a_new_history_is_private_and_an_old_one_keeps_its_permissions(history):
    def mode(path):
        return stat.S_IMODE(path.stat().st_mode)

    def entries():
        yield from HistoryFile(history).latest("orders", ["volume"], 1)["volume"]
        journals.extend(map(mode, history.parent.glob("*-journal")))

    journals = []
    before = os.umask(0)
    try:
        run(history, 1, with_a_null(2))
        HistoryFile(history).record(entry._replace(time=0) for entry in entries())
    finally:
        os.umask(before)
    assert (mode(history), journals) == (0o600, [0o600])
    history.chmod(0o664)
    run(history, 2, with_a_null(2))
    assert mode(history) == 0o664
