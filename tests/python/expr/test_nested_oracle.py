"""Indexes, lambdas and the functions of arrays and maps mean what they mean in Spark SQL."""

import json

import pyarrow as pa
import pytest
from test_spark_oracle import RAISES, in_spark

from helpers import ROOT, measure, one, values, write

NAN = float("nan")
# fmt: off
TABLE = pa.table({
    "row": range(7),
    "i": pa.array([1, 0, None, 2, -1, 3, 2], pa.int32()),
    "s": ["a", "x", None, "b", "", "y", "é"],
    "a": [[1, 2, 3], [], None, [None, 2, 2, None], [5], [3, 1, 3, 4], [None]],
    "b": [[3, 4], [None], [1], [2, None], [], None, [7]],
    "flags": [[False, True], [], None, [None, False], [False], [True], [None]],
    "reals": [[1.5, NAN, -2.0, NAN], [], None, [0.0, None, 0.0], [NAN], [2.0, 1.0], [None]],
    "words": [["b", "a", "b"], [], None, [None, "b"], [""], ["Z", "é", "z"], [None]],
    "grid": [[[1], [2, 3]], [], None, [[1], None], [[]], [[None, 2], [4]], [[9]]],
    "items": [[{"sku": "a", "n": 1}, {"sku": "b", "n": 2}], [], None, [None, {"sku": "c", "n": 9}],
              [{"sku": None, "n": None}], [{"sku": "dd", "n": 3}], [{"sku": "e", "n": 0}]],
    "m": pa.array([[("x", 1), ("y", 2)], [], None, [("b", None), ("y", 7)], [("", 0)], [("y", 4)],
                   [("é", 5)]], pa.map_(pa.string(), pa.int64())),
    "line": ["a,b,,c,", "", None, ",", "é, 😀 ,,,x", "12", '"text" and more'],
    "doc": ['{"a": {"b": [1.50, 1e3, -0, "q\\"\\n\\u00e9/"]}, "c d": true}', "{'a': [1, null]}",
            None, '[{"a": "text"}]', '{"a": null, "a": 2} more', '{"a": 01}', '{"a": [1, 2'],
})
# fmt: on
SOUND, RAISING = (
    [line for line in part.splitlines() if line and not line.startswith("--")]
    for part in (ROOT / "tests/cases/nested_expressions.sql").read_text().split("-- These raise")
)
RAISING = RAISING[1:]


@pytest.fixture(scope="module")
def answers(spark):
    """For each expression, one that shows it as text, and what Spark gives for that in each row."""
    whole = spark.createDataFrame(TABLE)
    frames = whole, [spark.createDataFrame(TABLE.take([row])) for row in range(len(TABLE))]
    shown = {
        expr: f"array_join(transform({expr}, e -> CAST(e AS STRING)), '|', '~')"
        if kind.startswith("array")
        else f"CAST({expr} AS STRING)"
        for expr, (_, kind) in zip(
            SOUND + RAISING, whole.selectExpr(*SOUND, *RAISING).dtypes, strict=True
        )
    }
    columns = list(zip(*whole.selectExpr(*map(shown.get, SOUND)).collect(), strict=True))
    columns += [in_spark(frames, shown[expr]) for expr in RAISING]
    return {e: (shown[e], list(rows)) for e, rows in zip(SOUND + RAISING, columns, strict=True)}


def in_each_row(data, text):
    results = measure(data, [f"max({text}) FILTER (WHERE row = {r})" for r in range(len(TABLE))])
    return [RAISES if result.status == "error" else result.value for result in results]


def test_arrow(answers):
    assert all(RAISES in answers[expr][1] for expr in RAISING)
    ours = {expr: in_each_row(TABLE, text) for expr, (text, _) in answers.items()}
    assert ours == {expr: theirs for expr, (_, theirs) in answers.items()}


def test_json(answers, tmp_path):
    rows = [row | {"m": row["m"] and dict(row["m"])} for row in TABLE.to_pylist()]
    rows[1]["m"] = {}
    path = write(tmp_path / "a.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    # What gives a map takes no JSON object.
    others = ("map_filter", "transform_values", "cardinality")
    alike = {e: answer for e, answer in answers.items() if not any(word in e for word in others)}
    ours = {expr: in_each_row(path, text) for expr, (text, _) in alike.items()}
    assert ours == {expr: theirs for expr, (_, theirs) in alike.items()}


@pytest.mark.parametrize(
    ("expr", "words"),
    [
        ("exists(a, x -> x)", "expected a condition"),
        ("exists(a, (x, y) -> true)", "takes an array and a lambda"),
        ("exists(m, x -> true)", "expected an array"),
        ("exists(a, x -> y > 0)", "there is no column 'y'"),
        ("size(filter(a, (x, x) -> true)) > 0", "a new variable"),
        ("abs(x -> 1) > 0", "no lambda can stand here"),
        ("a[1.5] > 0", "an index is an integer"),
        ("array_max(items) IS NULL", "cannot be compared"),
        ("size(split(line, 'a*')) > 0", "can match nothing"),
        ("get_json_object(doc, '$.a[*]') IS NULL", "there is no wildcard"),
        ("a[5] > 0", "beyond the array (get and try_element_at give NULL) in a[5], given 3 el"),
        ("forall(a, x -> exists(a, y -> x + y > 1 / (i - 1)))", "by zero in 1 / (i - 1), given 1"),
        ("forall(a, x -> x > 1 / (i - 1))", "division by zero in 1 / (i - 1), given 1"),
    ],
)
def test_mistakes(expr, words):
    result = one(TABLE, check="satisfies", expr=expr)
    assert (result.status, words in result.message) == ("error", True), result.message


def test_a_lambda_that_ignores_those_around_it_runs_once():
    """Otherwise this would take 50 to the power of 40 steps."""
    expr = "x40 = 49"
    for depth in range(40, 0, -1):
        expr = f"exists(a, x{depth} -> x{depth} > 0 AND {expr})"
    assert values(pa.table({"a": [list(range(50)), [1]]}), f"count_if({expr})") == [1]


def test_pairs_of_elements_span_many_parts():
    lists = [list(range(row, row + 300)) for row in range(5)]
    pairs = "array_max(transform(a, (x, i) -> size(filter(a, y -> y < x + id)) - i))"
    assert values(pa.table({"id": range(5), "a": lists}), f"sum({pairs})") == [10]


def test_lambdas_that_multiply_their_work_have_a_limit():
    def nested(depth):
        expr = " + ".join(f"x{level + 1}" for level in range(depth)) + " > 0"
        for level in range(depth, 0, -1):
            expr = f"forall(a, x{level} -> {expr})"
        return one(pa.table({"a": [[1, 2]]}), check="satisfies", expr=expr)

    assert nested(8).status == "passed"
    assert "over 8 lambdas" in nested(20).message


def test_computed_arrays_keep_nanoseconds():
    moment = pa.timestamp("ns")
    times = pa.table(
        {"a": pa.array([[1001, 1002]], pa.list_(moment)), "t": pa.array([1002], moment)}
    )
    exprs = ["array_union(a, array(t))", "array_distinct(transform(a, x -> least(x, t)))"]
    assert values(times, *(f"max(size({expr}))" for expr in exprs)) == [2, 2]
