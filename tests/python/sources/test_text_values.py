"""Cells whose meaning takes a guess: each is certain, or an error for the checks that need it."""

import pyarrow as pa
import pytest

import parshall
from helpers import Measured, counts, measure, one, values, write
from saved_files import read

# Past the cells that a column is guessed from.
LATE = 10_500


@pytest.mark.parametrize("early", [0, LATE])
@pytest.mark.parametrize("delimiter", ";\t|")
@pytest.mark.parametrize(("cell", "thousands"), [("1.200", ","), ("1,200", ".")])
def test_a_mark_that_reads_both_ways(tmp_path, early, delimiter, cell, thousands):
    rows = ["k n", *["a 500"] * early, f"b {cell}", "c 7"]
    path = write(tmp_path / "a.txt", "\n".join(rows).replace(" ", delimiter))
    suite = [
        {"check": "metric", "expr": "sum(n)", "min": 0},
        {"check": "metric", "expr": "max(TRY_CAST(n AS DOUBLE))", "min": 0},
        {"check": "between", "column": "n", "max": 1000},
        {"check": "not_in_set", "column": "n", "values": [1200]},
        {"check": "not_null", "column": "n"},
        {"check": "length", "column": "n", "max": 5},
        {"check": "unique", "column": "n", "where": "k > 'a'"},
        {"check": "between", "column": "n", "max": 1000, "where": "k <> 'b'"},
    ]
    results = parshall.check(path, suite).checks
    assert [r.status for r in results] == ["error"] * 4 + ["passed"] * 4
    assert all(f"line {early + 2}: " in r.message and "decimal" in r.message for r in results[:4])
    with pytest.raises(parshall.Error, match="decimal"):
        parshall.profile(path)
    assert read(path, "max(n)", decimal=thousands)[0] == [1200]
    frame = parshall.Session().read(path)
    assert frame.select("k").count() == early + 2
    with pytest.raises(parshall.Error, match="decimal"):
        frame.select("n").collect()


@pytest.mark.parametrize("early", [0, LATE])
@pytest.mark.parametrize(
    ("delimiter", "cell", "value"),
    [
        (";", "1200,5", 1200.5),
        (";", "1200.5", 1200.5),
        (";", "931.800.000", 931_800_000),
        ("\t", "1,234,567", 1_234_567),
        ("\t", "1.234,5", 1234.5),
        (",", '"1,200"', 1200),
        (",", "600.125", 600.125),
    ],
)
def test_a_mark_that_reads_one_way(tmp_path, early, delimiter, cell, value):
    rows = [("k", "n"), *[("a", "500")] * early, ("b", cell)]
    path = write(tmp_path / "a.csv", "\n".join(map(delimiter.join, rows)))
    assert values(path, "max(n)", "max(length(n))") == [value, len(cell.strip('"'))]
    assert counts(one(path, check="between", column="n", max=500)) == (early + 1, 1, 0)
    assert parshall.Session().read(path).toArrow()["n"][-1].as_py() == value


def test_split_rows_have_no_mark_that_another_reader_would_guess_at(tmp_path):
    suite, early = [{"check": "not_null", "column": "k"}], "k;n\n" + "a;500\n" * LATE
    parts = parshall.split(write(tmp_path / "a.csv", early + "b;1.250,5\n"), suite)
    assert parts.passed["n"][-1].as_py() == "1250.5"
    with pytest.raises(parshall.Error, match=r"numbers of 'n'.*decimal"):
        parshall.split(write(tmp_path / "a.csv", early + "b;1.250\n"), suite)


def test_other_files_settle_the_mark_only_if_they_are_written_alike(tmp_path):
    write(tmp_path / "a.csv", "k;n\na;1.250\n")
    write(tmp_path / "b.csv", "k,n\na,0.5\n")
    assert "decimal" in measure(tmp_path, ["sum(n)"])[0].message
    write(tmp_path / "b.csv", "k;n\na;0,5\n")
    assert values(tmp_path, "sum(n)") == [1250.5]
    write(tmp_path / "b.csv", "k;n\na;0.5\n")
    assert values(tmp_path, "sum(n)") == [1.75]


@pytest.mark.parametrize("early", [0, LATE])
@pytest.mark.parametrize("cell", ["30", "1.5", "2024-01-31", "31.01.2024", "true"])
def test_placeholders_among_values_are_missing(tmp_path, early, cell):
    if early and "." in cell[2:]:
        cell = "2024-01-31 10:00:00"
    cells = ["NA"] * early + [cell, "NA", "NULL", "\\N", "n/a", "#N/A", "", cell]
    path = write(tmp_path / "a.csv", "k,v\n" + "".join(f"a,{c}\n" for c in cells))
    assert one(path, check="not_null", column="v").failed_rows == early + 6
    assert one(path, check="completeness", column="v", min=1).value == 2 / len(cells)
    exprs = ["count(v)", "count_if(v IS NULL)", "count(DISTINCT v)", "count_if(v LIKE 'NULL')"]
    assert values(path, *exprs) == [2, early + 6, 1, 1]
    assert parshall.Session().read(path).toArrow()["v"].null_count == early + 6
    profile = parshall.profile(path)["v"]
    assert (profile.nulls, profile.placeholders, profile.misfits) == (early + 6, early + 5, 0)


@pytest.mark.parametrize("cell", ["31-JAN-24", "01/02/2024", "$5.00", "t", "10:00:00", "01234"])
def test_placeholders_among_values_that_stay_text_are_missing(tmp_path, cell):
    path = write(tmp_path / "a.csv", f"k,v\n1,{cell}\n2,NULL\n3,\\N\n")
    assert values(path, "count(v)", "count(DISTINCT v)") == [1, 1]
    profile = parshall.profile(path)["v"]
    assert (profile.nulls, profile.distinct) == (2, 1)


@pytest.mark.parametrize("cells", [["101,102", "103,104,105", "107"], ["1,2", "3,10", "4"]])
def test_a_split_keeps_numbers_that_may_be_lists(tmp_path, cells):
    path = write(tmp_path / "a.csv", "k,ids\n" + "".join(f'a,"{cell}"\n' for cell in cells))
    parts = parshall.split(path, [{"check": "not_null", "column": "k"}])
    assert parts.passed["ids"].to_pylist() == cells


def test_partitions_that_are_read_in_different_ways_add_up(tmp_path):
    days = ["n;s\n;\nNA;\n", "n;s\n2;x\nNA;NA\n", "n;s\n1,5;w\n", "n,s\n1000,z\n"]
    suite = [Measured(expr) for expr in ("count(n)", "count(s)", "sum(TRY_CAST(n AS DOUBLE))")]
    for day, text in enumerate(days):
        path = write(tmp_path / "a.csv", text)
        report = parshall.check(path, suite, state=tmp_path / "s", partition=day, scope="all")
    assert [check.value for check in report.checks] == [3, 4, 1003.5]


ORDERS = ["count_if(a < b)", "max(a)", "min(greatest(a, b))", "count_if(a BETWEEN b AND b)"]


@pytest.mark.parametrize("early", [0, LATE])
@pytest.mark.parametrize(
    ("a", "b", "cause"),
    [
        ("$9.00", "$10.00", "CAST"),
        ("9 €", "10 €", "CAST"),
        ("9%", "10%", "CAST"),
        ("9 kg", "10 kg", "CAST"),
        ("(9.00)", "(10.00)", "CAST"),
        ("9:05", "9:05 PM", "CAST"),
        ("01/02/2024", "02/02/2023", "date_format"),
        ("13/02/24", "14/01/24", "date_format"),
        ("1-Feb-24", "2-Jan-24", "date_format"),
        ("31. 12. 2023", "1. 1. 2024", "date_format"),
        ("2024年9月1日", "2024年10月1日", "date_format"),
        ("31 décembre 2023", "1 janvier 2024", "date_format"),
        ("9 days 00:00:00", "10 days 00:00:00", "CAST"),
        ('"9 days, 0:00:00"', '"10 days, 0:00:00"', "CAST"),
        ('"1 day, 9:00:00"', '"1 day, 10:00:00"', "CAST"),
        ("999:00:00", "1000:00:00.5", "CAST"),
        ("-02:00:00", "-01:00:00", "CAST"),
        ("Feb 2024", "Jan 2024", "date_format"),
    ],
)
def test_values_that_were_left_as_text_have_no_order(tmp_path, early, a, b, cause):
    path = write(tmp_path / "a.csv", "k,a,b\n" + "1,,\n" * early + f"1,{a},{b}\n")
    a = a.strip('"')
    for result in measure(path, ORDERS):
        assert (result.status, cause in result.message) == ("error", True), result.message
    exprs = ["count(a)", "max(CAST(a AS STRING))", "count_if(a = b)", f"count_if(a = '{a}')"]
    assert values(path, *exprs) == [1, a, 0, 1]
    frame = parshall.Session().read(path)
    assert frame.toArrow()["a"][-1].as_py() == a
    with pytest.raises(parshall.Error, match=cause):
        frame.where("a < b").count()


def test_times_in_text_keep_their_nanoseconds(tmp_path):
    rows = "".join(
        f"2024-01-01 00:00:00.00000000{n},2024-01-01T00:00:00.000000002\n" for n in "123"
    )
    exprs = ["count(DISTINCT a)", "approx_count_distinct(a)", "count_if(a < b)", "count_if(a = b)"]
    assert values(write(tmp_path / "a.csv", "a,b\n" + rows), *exprs) == [3, 3, 1, 1]
    assert parshall.profile(tmp_path / "a.csv")["a"].distinct == 3
    typed = pa.table({"t": pa.array([1, 2, 2, None], pa.timestamp("ns"))})
    assert parshall.profile(typed)["t"].distinct == 2


def test_a_profile_names_a_column_that_it_cannot_read(tmp_path):
    profile = parshall.profile(write(tmp_path / "a.tsv", 'id\tt\n1\tLow\n2\t"Heroes"\n'))
    assert [column.name for column in profile.columns] == ["id"]
    assert "'t' is left out: the quotes" in profile.notes[0]
