"""Suite files, and mistakes in them."""

from decimal import Decimal

import pyarrow as pa
import pytest

import parshall
from helpers import counts, one, write

TABLE = pa.table({"x": [1, 2], "price": [1.0, 2.0], "country": ["NO", "SE"], "007": [1, None]})
START = "version: 1\nchecks:\n  - {check: not_null, column: x}\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the suite is empty"),
        ("version: 1\nchecks: []", "line 2, the suite: it is empty"),
        ("version: 1\nchecks:", "checks is empty"),
        ("version: 2\nchecks: []", "line 1, the suite: this Parshall reads version 1"),
        ("version: 1\ncheks: []", "line 2, the suite: unknown key 'cheks'; did you mean 'checks'"),
        ("- {check: not_null, column: x}", "expected a mapping"),
        ("checks: [\n", "line 2, column 1: this is not YAML"),
        ("checks: &a [*a]", "holds itself"),
        (START + "  - not_null", "line 4, check 2: expected a mapping"),
        (START + "  - check: between\n    column: x\n    maxx: 0", "line 6, check 2: unknown key"),
        (START + "  - {check: notnull, column: x}", "did you mean 'not_null'"),
        (START + "  - {column: x}", "line 4, check 2: the key 'check' is missing"),
        (START + "  - {check: not_null, column: x}", "line 4, check 2: duplicate id 'not_null:x'"),
        (START + "  - {check: row_count, min: 1, min: 2}", "the key 'min' is given twice"),
        (START + "  - {check: row_count}", "it needs min, max or both"),
        (START + "  - {check: row_count, min: 1, max: }", "max is empty"),
        (START + "  - {check: row_count, min: 2, max: 1}", "min 2 is above max 1"),
        (START + "  - {check: row_count, min: .nan}", "min must be a finite number"),
        (START + "  - {check: row_count, min: 1, tolerance: 0.1}", "unknown key 'tolerance'"),
        (START + "  - {check: between, column: x, min: 01/02/2024}", "a date (yyyy-mm-dd)"),
        (START + "  - {check: completeness, column: x, min: 95}", "write 95% as 0.95"),
        (START + "  - {check: not_null, column: y, tolerance: 5%}", "write 5% as 0.05"),
        (START + "  - {check: not_null, column: y, severity: error}", "critical or warning"),
        (START + "  - {check: not_null, columns: []}", "it needs a column"),
        (START + "  - {check: not_null, column: [a, b]}", "column holds a list"),
        (START + "  - {check: in_set, column: x, values: [1, null]}", "must not hold null"),
        (START + "  - {check: matches, column: x, pattern: '(?=a)'}", "look-around is not"),
        (START + "  - {check: matches, column: x, pattern: '(a)\\1'}", "back-reference"),
        (START + "  - {check: matches, column: x, pattern: '[a'}", "never closed"),
        (START + "  - {check: satisfies, expr: !ok }", "the tag !ok is not supported"),
    ],
)
def test_a_mistake_names_its_file_and_place(tmp_path, text, message):
    path = write(tmp_path / "suite.yaml", text)
    with pytest.raises(parshall.Error) as raised:
        parshall.check(TABLE, path)
    assert raised.value.kind == "suite"
    assert str(raised.value).startswith(str(path))
    assert message in str(raised.value)


def test_aliases_cannot_grow_without_limit(tmp_path):
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]" for n in range(1, 12)]
    with pytest.raises(parshall.Error, match="expands to over"):
        parshall.check(TABLE, write(tmp_path / "suite.yaml", "\n".join(["a0: &a0 []", *levels])))


def test_yaml_keeps_what_was_meant(tmp_path):
    text = """\ufeffchecks:\r
  - &shared {id: norway, check: in_set, column: country, values: [NO], severity: warning}
  - {<<: *shared, id: sweden, values: [SE, NO]}
  - {check: not_null, column: 007}
  - {check: between, column: x, min: -.inf, max: 1.99999999999999999999}
  - {check: between, column: x, max: 1_000}
"""
    checks = parshall.check(TABLE, write(tmp_path / "suite.yaml", text)).checks
    assert [check.failed_rows for check in checks] == [1, 0, 1, 1, 0]
    assert checks[1].severity == "warning"


def test_a_suite_in_python_keeps_digits_and_refuses_the_same_mistakes():
    assert counts(one(TABLE, check="between", column="x", max=Decimal("1." + "9" * 30))) == (
        2,
        1,
        0,
    )
    for suite, message in [([], "no checks"), ({"checks": [{"check": "x"}]}, "check 1: there is")]:
        with pytest.raises(parshall.Error, match=message):
            parshall.check(TABLE, suite)


def test_derived_ids_never_change():
    checks = [
        {"check": "not_null", "column": "x"},
        {"check": "not_null", "column": "x", "tolerance": 0.1, "where": "x > 0"},
        {"check": "between", "column": "x", "max": 2.0, "min": 1},
        {"check": "in_set", "column": "x", "values": [2, "1"]},
        {"check": "satisfies", "expr": "x > 0", "severity": "warning"},
        {"check": "metric", "expr": "avg(x)", "min": 0},
    ]
    assert [check.id for check in parshall.check(TABLE, checks).checks] == [
        "not_null:x",
        "not_null:x:80f013a6",
        "between:x:c5d84b0e",
        "in_set:x:6af53c5f",
        "satisfies:9a6ab8be",
        "metric:avg(x):5bc0cd17",
    ]


@pytest.mark.parametrize(
    ("expr", "message", "marked"),
    [
        ("x > > 1", "expected a value but found '>'", "> 1"),
        ("x > 1 AND", "but found the end", ""),
        ("(x > 1", "expected ')'", ""),
        ("country = 'NO", "never closed", "'NO"),
        ("x > 0 AND prise > 0", "did you mean 'price'", "prise > 0"),
        ("lenght(country) = 2", "did you mean 'length'", "lenght(country) = 2"),
        ("'é' < country AND year(x) > 1", "expected date, but x is bigint", "year(x) > 1"),
        ("x > 0 OR\n  x = DATE '2024-01-01'", "no common type", "= DATE '2024-01-01'"),
        ("x + 1", "expected a condition", "+ 1"),
        ("x > avg(x)", "cannot hold an aggregate", "avg(x)"),
        ("x.y = 1", "not a struct", "y = 1"),
        ("upper() = ''", "upper takes 1 argument, not 0", "upper() = ''"),
        ("is_struct_empty(x)", "expected a struct, but x is bigint", "is_struct_empty(x)"),
        ("CAST(x AS VARCHAR) = ''", "expected a type", "VARCHAR) = ''"),
    ],
)
def test_an_error_in_an_expression_points_at_its_place(expr, message, marked):
    result = one(TABLE, check="satisfies", expr=expr)
    problem, line, caret = result.message.split("\n")
    assert result.status == "error"
    assert message in problem
    assert line[caret.index("^") :] == marked


@pytest.mark.parametrize(
    ("expr", "message"),
    [
        ("x", "must stand in an aggregate"),
        ("max(sum(x))", "inside another"),
        ("sum(DISTINCT x)", "DISTINCT stands only in count"),
        ("approx_percentile(x, 50)", "the percentage must be a constant from 0"),
        ("max(country)", "is not a number as the bounds are"),
        ("sum(x) / count_if(false)", "division by zero"),
        ("max(" + "(" * 5000 + "x" + ")" * 5001, "nested over 100 levels"),
        ("max(" + "x + " * 5000 + "x)", "over 500 operations"),
    ],
    ids=lambda text: text[:24],
)
def test_a_wrong_metric_is_an_error(expr, message):
    result = one(TABLE, check="metric", expr=expr, min=0)
    assert result.status == "error"
    assert message in result.message


def test_an_expression_at_the_limits_works():
    expr = "nullif(" * 90 + "x" + " + 1" * 400 + ", 0)" * 90 + " = 401"
    assert counts(one(TABLE, check="satisfies", expr=expr)) == (2, 1, 0)
