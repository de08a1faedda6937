"""Numbers and dates as a country writes them, as values and as text."""

from datetime import date

import pytest

import parshall
from helpers import Measured, counts, write
from saved_files import GERMAN, read


def test_a_frames_string_is_not_respelled(tmp_path):
    frame = parshall.Session().read(write(tmp_path / "a.csv", "k;v\n1;1,5\n2;2,5\n3;none of it\n"))
    assert frame.toArrow()["v"].to_pylist() == ["1,5", "2,5", "none of it"]


def test_other_files_settle_the_order_of_day_and_month(tmp_path):
    write(tmp_path / "a.csv", "d,e\n01/02/2024,03/04/2024\n")
    write(tmp_path / "b.csv", "E,D\n,01/13/2024\n")
    figures, notes = read(tmp_path, "min(d)", "max(e)")
    assert figures == [date(2024, 1, 2), date(2024, 3, 4)]
    assert "the dates in 'd', 'e' are read as M/d/yyyy" in notes
    assert "differ only in case" in notes


@pytest.mark.parametrize(
    ("check", "failed"),
    [
        ({"check": "matches", "column": "preis", "pattern": r"^\d+,\d\d$"}, ["1.234,5"]),
        ({"check": "in_set", "column": "preis", "values": ["1234.5", "2,25"]}, ["1.234,5"]),
        ({"check": "in_set", "column": "preis", "values": [1234.5, "2,25"]}, []),
        ({"check": "in_set", "column": "tag", "values": ["31.01.2024", date(2024, 2, 1)]}, []),
        ({"check": "parses_as", "column": "tag", "type": "date", "format": "d.M.yyyy"}, []),
        ({"check": "parses_as", "column": "tag", "type": "date"}, []),
    ],
)
def test_a_check_on_text_beside_one_on_values(tmp_path, check, failed):
    path = write(tmp_path / "a.csv", GERMAN)
    suite = {"where": "tag >= '2024-01-01' AND preis > 2", "checks": [check]}
    parts = parshall.split(path, suite)
    assert parts.failed["preis"].to_pylist() == ["1234.5"] * len(failed)
    for report in (parts.report, parshall.check(path, suite)):
        assert counts(report.checks[0]) == (2, len(failed), 0)
        assert [sample.values for sample in report.checks[0].samples] == [*map(repr, failed)]
    assert "Columns: 2 of 3" in parshall.explain(path, suite)


def test_kept_state_tells_the_two_spellings_apart(tmp_path):
    def kept(data, *exprs, **options):
        checks = [Measured(expr) for expr in exprs]
        return parshall.check(data, checks, state=tmp_path / "state", **options).checks

    commas = write(tmp_path / "a.csv", "a;k\nx;1.001,5\n")
    whole = write(tmp_path / "b.csv", "a;k\nx;2\n")
    assert kept(commas, "sum(TRY_CAST(k AS DOUBLE))")[0].value == 1001.5
    assert kept(commas, "sum(TRY_CAST(CAST(k AS STRING) AS DOUBLE))")[0].value is None
    kept(commas, "sum(k)", "sum(length(k))", partition="a")
    total, lengths = kept(whole, "sum(k)", "sum(length(k))", partition="b", scope="all")
    assert total.value == 1003.5
    assert "only some partitions write 'k' in a local way" in lengths.message


def test_a_suggested_range_judges_numbers_with_commas(tmp_path):
    rows = "a;price\n" + "".join(f"x;{n},5\n" for n in range(50)) + "x;unknown\n"
    suite = write(tmp_path / "suite.yaml", parshall.suggest(write(tmp_path / "a.csv", rows)))
    report = parshall.check(write(tmp_path / "b.csv", rows + "x;9000,5\n"), suite)
    assert [counts(c) for c in report.checks if c.check == "between"] == [(51, 0, 0), (51, 1, 0)]
