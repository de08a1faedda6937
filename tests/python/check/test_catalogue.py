"""Open bounds, sets, types, freshness, schemas, parameters and samples."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest

import parshall
from helpers import cli, counts, one, write

NAN = float("nan")


@pytest.mark.parametrize(
    ("column", "check", "expected"),
    [
        ([1, None], {"check": "is_null"}, (2, 1, 0)),
        ([0, 1, 2, 3, None], {"check": "between", "above": 0, "below": 3}, (4, 2, 1)),
        ([0.0, -0.0, 5e-324, NAN], {"check": "between", "above": 0}, (4, 3, 0)),
        (pa.array([0.1, 0.09], pa.float32()), {"check": "between", "below": 0.1}, (2, 1, 0)),
        (["1.0", "1.0000000000000000001", "x"], {"check": "between", "above": 1}, (3, 2, 0)),
        ([Decimal("1.10"), Decimal("1.11")], {"check": "between", "above": 1.1}, (2, 1, 0)),
        (
            [datetime(2024, 1, 1, 23), datetime(2024, 1, 2), datetime(2024, 1, 3)],
            {"check": "between", "above": "2024-01-01", "below": "2024-01-03"},
            (3, 2, 0),
        ),
        (
            [datetime(2024, 1, 1, 23), datetime(2024, 1, 2), datetime(2024, 1, 2, 6)],
            {"check": "between", "above": "2024-01-01", "below": "2024-01-02 06:00:00"},
            (3, 2, 0),
        ),
        (["ab", "abc"], {"check": "length", "above": 2}, (2, 1, 0)),
        (["a", "A", None], {"check": "not_in_set", "values": ["a"]}, (2, 1, 1)),
        ([1.0, NAN], {"check": "not_in_set", "values": [1]}, (2, 1, 0)),
        (["ÄB", "äb", "c"], {"check": "in_set", "values": ["Äb"], "ignore_case": True}, (3, 1, 0)),
        (["AB", "c"], {"check": "matches", "pattern": "^ab|z", "ignore_case": True}, (2, 1, 0)),
        (["1", " 2 ", "1.5", "3000000000", None], {"check": "parses_as", "type": "int"}, (4, 2, 1)),
        ([1.0, 1.5, NAN], {"check": "parses_as", "type": "int"}, (3, 2, 0)),
        (["9.99", "100"], {"check": "parses_as", "type": "decimal(4, 2)"}, (2, 1, 0)),
        (["2024-02-29", "2023-02-29", "2024"], {"check": "parses_as", "type": "date"}, (3, 2, 0)),
        (
            ["31/01/2024", "01/31/2024", None],
            {"check": "parses_as", "type": "date", "format": "dd/MM/yyyy"},
            (2, 1, 1),
        ),
        ([20240131, 5], {"check": "parses_as", "type": "date", "format": "yyyyMMdd"}, (2, 1, 0)),
    ],
)
def test_a_row_check(column, check, expected):
    assert counts(one(pa.table({"c": column}), column="c", **check)) == expected


def test_exactly_one_not_null():
    table = pa.table({"a": [1, None, 1, None], "b": [None, "x", "x", None]})
    assert counts(one(table, check="exactly_one_not_null", columns=["a", "b"])) == (4, 2, 0)


def test_a_figure_on_an_open_bound_fails():
    table = pa.table({"c": [1, 2]})
    assert one(table, check="row_count", above=2).message.endswith("2, which is not above 2")
    assert one(table, check="metric", expr="avg(c)", below=1.5).status == "failed"
    assert one(table, check="metric", expr="avg(c)", above=1, below=2).status == "passed"
    empty = {"check": "completeness", "column": "c", "min": 1, "where": "false"}
    assert one(table, **empty).status == "failed"
    assert one(table, **empty, allow_empty=True).status == "passed"


@pytest.mark.parametrize(
    ("check", "message"),
    [
        ({"check": "between", "column": "c", "min": 1, "above": 1}, "min or above, not both"),
        ({"check": "between", "column": "c", "above": 1, "max": 1}, "nothing is above 1 and"),
        ({"check": "parses_as", "column": "c", "type": "int) + (1"}, "is not a type"),
        ({"check": "parses_as", "column": "c", "type": "int", "format": "y"}, "format is for"),
        ({"check": "freshness", "column": "c", "max_age": 6}, "such as 90m"),
        ({"check": "freshness", "column": "c", "max_age": "1.5h"}, "such as 90m"),
        ({"check": "freshness", "column": "c", "max_age": "1h", "timezone": "Mars"}, "'Mars'"),
        ({"check": "schema", "columns": {"c": "intt"}}, "no type 'intt'"),
        ({"check": "has_columns", "columns": ["c"], "by": ["c"]}, "no by"),
        ({"check": "not_null", "column": "c", "nulls": "equal"}, "skip or fail"),
        ({"check": "foreign_key", "column": "c", "ref": "r", "ref_columns": ["a", "b"]}, "has 2"),
        ({"check": "row_count", "min": ":least"}, "parameter :least has no value"),
    ],
)
def test_a_mistake_is_named(check, message):
    with pytest.raises(parshall.Error, match=f"^check 1: (?!check).*{message}"):
        parshall.check(pa.table({"c": [1]}), [check])


@pytest.mark.parametrize(
    ("column", "keys", "latest_hour", "status"),
    [
        ([datetime(2025, 3, 2, 4)], {}, 4, "passed"),
        ([datetime(2025, 3, 2, 4)], {"max_age": "5h 59m"}, 4, "failed"),
        ([datetime(2025, 3, 2, 9)], {"timezone": "Asia/Tokyo"}, 0, "failed"),
        ([datetime(2025, 3, 2, 9, tzinfo=UTC)], {"timezone": "Asia/Tokyo"}, 9, "passed"),
        (["2025-03-02 10:00:00", "2025-03-02T05:00:00Z"], {"timezone": "Asia/Tokyo"}, 5, "passed"),
        ([date(2025, 3, 2)], {"max_age": "1 month"}, 0, "passed"),
        (pa.array([None], pa.timestamp("s")), {}, None, "failed"),
        (["2025-03-02", "soon"], {}, None, "error"),
    ],
)
def test_freshness(column, keys, latest_hour, status):
    check = {"check": "freshness", "column": "t", "max_age": "6h", **keys}
    result = parshall.check(pa.table({"t": column}), [check], now="2025-03-02T10:00Z").checks[0]
    assert result.status == status
    assert result.value == (
        None if latest_hour is None else datetime(2025, 3, 2, latest_hour, tzinfo=UTC)
    )


def test_a_schema_names_every_difference():
    table = pa.table({"id": [1], "tags": [["a"]], "s": [{"d": Decimal("1.50")}], "more": [1]})
    right = {"ID": "long", "tags": "array<string>", "s": "struct<d: decimal(3, 2)>"}
    assert one(table, check="schema", columns=right, strict=False).status == "passed"
    loose = {"tags": "array", "s.d": "decimal"}
    assert one(table, check="schema", columns=loose, strict=False).status == "passed"
    wrong = one(table, check="schema", columns={**right, "tags": "array<int>", "gone": "int"})
    assert (wrong.value, wrong.message) == (
        3,
        "'more' is not expected; 'tags' is array<string>, not array<int>; "
        "there is no column 'gone'",
    )
    assert one(table, check="has_columns", columns=["id", "s.d"]).status == "passed"
    assert one(table, check="has_columns", columns=["id", "s.e"]).status == "failed"


def test_a_text_file_has_the_types_that_all_its_cells_fit(tmp_path):
    path = write(tmp_path / "t.csv", "a,b\n" + "1,2\n" * 300_000 + "1,2.5\n")
    assert one(path, check="schema", columns={"a": "int", "b": "double"}).status == "passed"
    result = one(path, check="schema", columns={"a": "string", "b": "int"})
    assert result.message == "'b' has cells that are not int"


DAYS = pa.table({"day": [date(2025, 1, 1), date(2025, 1, 2), date(2025, 1, 2)], "n": [0, 1, 2]})
DAILY = {
    "params": {"day": "date", "least": {"type": "int", "default": 2}},
    "where": "day = :day",
    "checks": [
        {"check": "row_count", "min": ":least"},
        {"check": "satisfies", "expr": "2 / n > 0 AND n <= :least"},
    ],
}


def test_parameters_and_the_suites_where():
    report = parshall.check(DAYS, DAILY, params={"day": "2025-01-02"})
    assert (report.status, report.rows, counts(report.checks[1])) == ("passed", 2, (2, 0, 0))
    other = parshall.check(DAYS, DAILY, params={"day": date(2025, 1, 2), "least": 3})
    assert other.status == "failed"
    assert [result.id for result in other.checks] == [result.id for result in report.checks]


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({}, ":day has no value"),
        ({"day": "2025"}, "not of the type date"),
        ({"day": "2025-01-02' OR true --"}, "not of the type date"),
        ({"day": "2025-01-02", "least": 1.5}, "not of the type int"),
        ({"day": "2025-01-02", "lest": 1}, "did you mean 'least'"),
    ],
)
def test_a_parameter_that_is_wrong(params, message):
    with pytest.raises(parshall.Error, match=message):
        parshall.check(DAYS, DAILY, params=params)


def test_a_parameter_is_a_value_and_never_sql(tmp_path):
    suite = write(tmp_path / "s.yaml", "checks:\n- {check: satisfies, expr: 'c = :name'}\n")
    data = write(tmp_path / "t.csv", "c\nx' OR 'a'='a\n")
    assert cli("check", suite, data, "--param", "name=x' OR 'a'='a").returncode == 0
    assert cli("check", suite, data, "--param", "name=y' OR 'a'='a").returncode == 1
    unbound = cli("check", suite, data)
    assert (unbound.returncode, ":name has no value" in unbound.stdout) == (2, True)


def test_samples_are_as_many_as_asked_for(tmp_path):
    path = write(
        tmp_path / "t.csv", "n\n" + "".join(f"{7700 + i}\n" for i in range(30)) + "secret\n"
    )
    suite = [
        {"check": "between", "column": "n", "max": 0},
        {"check": "metric", "expr": "sum(n)", "min": 0},
    ]
    for wanted in (0, 1, 3, 20):
        assert len(parshall.check(path, suite, samples=wanted).checks[0].samples) == wanted
    hidden = parshall.check(path, suite, samples=0)
    assert "secret" in parshall.check(path, suite).to_json()
    assert "secret" not in hidden.to_json()
    assert "line 32: a value could not be used" in hidden.checks[1].message


def test_without_samples_a_value_is_not_taken_for_a_place():
    suite = [{"check": "metric", "expr": "cast(max(seat) AS int)", "min": 0}]
    report = parshall.check(pa.table({"seat": ["secret, row 12: aisle"]}), suite, samples=0)
    assert report.checks[0].message == "a value could not be used; a run with samples shows it"


def test_counting_ragged_lines_adds_no_column(tmp_path):
    checks = [{"check": "schema", "columns": {"a": "int", "b": "int"}}, {"check": "unique"}]
    suite = {"source": {"ragged_lines": "fail"}, "checks": checks}
    _, schema, unique = parshall.check(write(tmp_path / "t.csv", "a,b\n1,2\n1,2\n"), suite).checks
    assert (schema.status, unique.samples[0].values) == ("passed", "a = 1, b = 2 in 2 rows")
