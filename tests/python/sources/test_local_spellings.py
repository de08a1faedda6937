"""Numbers and dates as a country writes them, as values and as text."""

from datetime import UTC, date, datetime

import pytest

import parshall
from helpers import Measured, counts, write
from saved_files import GERMAN, read, run


def test_a_frames_string_is_not_respelled(tmp_path):
    frame = parshall.Session().read(write(tmp_path / "a.csv", "k;v\n1;1,5\n2;2,5\n3;none of it\n"))
    assert frame.toArrow()["v"].to_pylist() == ["1,5", "2,5", "none of it"]


@pytest.mark.parametrize(
    ("content", "total", "note"),
    [
        ("v\n1,5\n2,25\n3\n", 6.75, "decimal comma"),
        ("v;k, net\n1,5;2\n", 1.5, "decimal comma"),
        ('k,v\na,"1,234"\nb,5\n', 1239, "between thousands"),
        ("k;v\n1,5;1.234\n", 1234, "decimal comma"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_decimal_mark(tmp_path, content, total, note):
    figures, notes = read(write(tmp_path / "a.csv", content), "sum(v)")
    assert (figures, note in notes) == ([total], True)


def test_an_odd_comma_among_whole_numbers_is_a_misfit(tmp_path):
    path = write(tmp_path / "a.csv", 'k,v\na,1\nb,2\nc,"1,5"\n')
    assert "line 4" in run(path, "sum(v)").checks[0].message


@pytest.mark.parametrize(
    ("cells", "note"),
    [
        (["01/02/2024", "03/04/2024"], "day or the month may come first"),
        (["13/02/2024", "02/14/2024"], "day first in some rows"),
        (["13/02/24", "14/02/24"], "two digits"),
    ],
)
def test_ambiguous_dates_are_never_guessed(tmp_path, cells, note):
    path = write(tmp_path / "a.csv", "d\n" + "\n".join(cells))
    report = parshall.check(path, [{"check": "between", "column": "d", "min": date(2000, 1, 1)}])
    assert report.status == "error"
    assert note in report.checks[0].message
    assert "date_format" in report.checks[0].message


@pytest.mark.parametrize(
    ("cell", "date_format", "meaning"),
    [
        ("01/02/2024", "dd/MM/yyyy", date(2024, 2, 1)),
        ("01/02/2024", {"D": "MM/dd/yyyy"}, date(2024, 1, 2)),
        ("1/2/24 12:05 AM", "M/d/yy", datetime(2024, 1, 2, 0, 5, tzinfo=UTC)),
        ("20240201", "yyyyMMdd", date(2024, 2, 1)),
        ("3.04 pm 1-Feb-2024", "h.mm a d-MMM-yyyy", datetime(2024, 2, 1, 15, 4, tzinfo=UTC)),
        ("01.02.2024 10h+01:00", "dd.MM.yyyy HH'h'X", datetime(2024, 2, 1, 9, tzinfo=UTC)),
    ],
)
def test_date_format(tmp_path, cell, date_format, meaning):
    path = write(tmp_path / "a.csv", f"d,id\n{cell},12345678\n")
    assert read(path, "max(d)", "max(id)", date_format=date_format) == ([meaning, 12345678], "")


def test_other_files_settle_the_order_of_day_and_month(tmp_path):
    write(tmp_path / "a.csv", "d,e\n01/02/2024,03/04/2024\n")
    write(tmp_path / "b.csv", "E,D\n,01/13/2024\n")
    figures, notes = read(tmp_path, "min(d)", "max(e)")
    assert figures == [date(2024, 1, 2), date(2024, 3, 4)]
    assert "the dates in 'd', 'e' are read as M/d/yyyy" in notes
    assert "differ only in case" in notes


@pytest.mark.parametrize("source", [{}, {"date_format": "dd.MM.yyyy"}])
@pytest.mark.parametrize(
    "check",
    [
        {"check": "parses_as", "column": "tag", "type": "date", "format": "dd.MM.yyyy"},
        {"check": "satisfies", "expr": "year(to_date(tag, 'dd.MM.yyyy')) = 2024"},
        {"check": "matches", "column": "tag", "pattern": r"^\d\d\.\d\d\.\d{4}$"},
        {"check": "in_set", "column": "preis", "values": ["1.234,5", "2,25"]},
        {"check": "satisfies", "expr": "preis LIKE '%,%' AND length(preis) IN (4, 7)"},
    ],
)
def test_a_check_on_text_sees_it_as_written(tmp_path, check, source):
    report = parshall.check(
        write(tmp_path / "a.csv", GERMAN), {"source": source, "checks": [check]}
    )
    assert counts(report.checks[0]) == (2, 0, 0)


def test_one_column_gives_both_its_values_and_its_text(tmp_path):
    path = write(tmp_path / "a.csv", GERMAN + "Bern;k.A.;k.A.\r\n")
    exprs = {
        "sum(preis)": 1236.75,
        "max(CAST(preis AS STRING))": "2,25",
        "min(TRY_CAST(preis AS STRING))": "1.234,5",
        "count(length(preis))": 2,
        "count_if(preis = '2,25')": 1,
        "count_if(preis = '2.25')": 0,
        "count_if(preis = 2.25)": 1,
        "sum(TRY_CAST(preis AS DOUBLE))": 1236.75,
        "count_if(tag = '2024-02-01')": 1,
        "max(substr(tag, 1, 5))": "31.01",
        "count_if(to_date(tag, 'd.M.yyyy') = tag)": 2,
    }
    assert dict(zip(exprs, read(path, *exprs, null_values=["k.A."])[0], strict=True)) == exprs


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


@pytest.mark.parametrize("mark", ".,")
def test_keys_are_values_unless_the_column_is_declared_as_text(tmp_path, mark):
    path = write(tmp_path / "a.csv", f"a;k\nx;1{mark}2\ny;1{mark}20\n")
    assert read(path, "count(DISTINCT k)")[0] == [1]
    assert read(path, "count(DISTINCT k)", types={"k": "string"})[0] == [2]
    assert read(path, "count(DISTINCT CAST(k AS STRING))")[0] == [2]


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
    assert [counts(c) for c in report.checks if c.check == "between"] == [(51, 1, 0)]


def test_decimal_commas_in_json_and_long_integers(tmp_path):
    path = write(tmp_path / "a.jsonl", '{"n": "1,5"}\n{"n": "2,5"}\n{"n": 1.125}\n')
    assert read(path, "sum(n)", "max(length(n))", decimal=",") == ([5.125, 5], "")
    assert read(write(path, '{"n": "1.125"}\n{"n": 1.125}'), "sum(n)", decimal=",")[0] == [1126.125]
    assert read(write(tmp_path / "a.csv", "n\n" + "1" * 40), "count(n)") == ([1], "")
