"""JSON whose codes look like numbers, whose keys are data, or whose parts are absent or mixed."""

import json

import pyarrow as pa
import pytest

import parshall


@pytest.fixture
def lines(tmp_path):
    def write(rows, name="rows.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return tmp_path / name

    return write


def satisfies(expr, **more):
    return {"check": "satisfies", "expr": expr, **more}


def outcome(data, check, **options):
    [result] = parshall.check(data, [check], **options).checks
    return result.message if result.status == "error" else (result.judged_rows, result.failed_rows)


@pytest.mark.parametrize(
    "equal",
    [
        "a = b",
        "NOT (a <> b)",
        "a <=> b",
        "a IN (b)",
        "a IN (1.5, b, 99)",
        "nullif(a, b) IS NULL",
        "CASE a WHEN b THEN true ELSE false END",
        "array_contains(items.sku, a)",
        "array_position(items.sku, a) = 1",
        "exists(items, x -> x.sku = a)",
        "items[0].sku = a",
        "array_contains(array(b), a)",
        "size(array_distinct(array(a, b))) = 1",
        "arrays_overlap(items.sku, own)",
        "size(array_union(items.sku, own)) = 1",
        "size(array_intersect(items.sku, own)) = 1",
        "size(array_except(items.sku, own)) = 0",
    ],
)
def test_codes_are_equal_as_written(lines, equal):
    pairs = [("007", "7"), ("7", "7"), ("007", "007"), ("8", "7")]
    rows = [{"a": a, "b": b, "own": [a], "items": [{"sku": b}]} for a, b in pairs]
    assert outcome(lines(rows), satisfies(equal)) == (4, 2)


@pytest.mark.parametrize(
    "holds",
    [
        "a = 9 AND a = n AND a < b",
        "array_max(array(a, b)) = CAST(b AS DOUBLE)",
        "array_max(array_union(xs, ys)) = CAST(b AS DOUBLE)",
        "t = u",
    ],
)
def test_codes_stay_values_for_other_uses_and_widen(lines, holds):
    times = {"t": "2024-01-01T01:00:00+01:00", "u": "2024-01-01T00:00:00Z"}
    row = {"a": "09", "n": 9, "b": "10", "xs": ["09"], "ys": ["10"], "pad": "x" * 2000, **times}
    rows = [row] * 1000 + [{**row, "b": "10.5", "ys": ["10.5"]}]
    assert outcome(lines(rows), satisfies(holds)) == (1001, 0)


def test_decimal_codes_in_csv_are_equal_as_written(tmp_path):
    (tmp_path / "codes.csv").write_text("a,b\n038.10,38.1\n038.10,038.10\n")
    assert outcome(tmp_path / "codes.csv", satisfies("a = b")) == (2, 1)


@pytest.mark.parametrize("keys", [2, 3000])
def test_no_message_has_the_keys_of_an_object(lines, keys):
    rows = [{"m": {f"user{i}@x.com": 1}, "paid": {f"user{i}": "$5"}} for i in range(keys)]
    exprs = ["size(m) > 0", "m.bob > 0", "m", "m = 1", "m + 1 > 0", "CAST(m AS INT) > 0"]
    checks = [
        *map(satisfies, [*exprs, "m['user0@x.con'].z > 0", "array(m, 1) IS NULL"]),
        {"check": "schema", "columns": {"m": "struct<b:int>"}},
        {"check": "schema", "columns": {"m": "int"}},
        {"check": "metric", "expr": "max(m)", "min": 0},
        {"check": "between", "column": "paid[].value", "min": 0},
    ]
    for result in parshall.check(lines(rows), checks, samples=0):
        assert result.status != "passed"
        assert "user" not in result.message.replace("user0@x.con", "")


def test_a_long_type_is_cut_in_messages_but_compared_whole():
    names = [f"field{i}" for i in range(500)]
    table = pa.table({"s": [dict.fromkeys(names, 1)]})
    whole = "struct<" + ",".join(f"{name}:bigint" for name in names) + ">"
    checks = [{"check": "schema", "columns": {"s": type_}} for type_ in (whole, "int")]
    same, other, size = parshall.check(table, [*checks, satisfies("size(s) > 0")]).checks
    assert (same.status, other.status, size.status) == ("passed", "failed", "error")
    assert max(len(other.message), len(size.message)) < 600


def test_an_object_that_is_always_null_has_null_fields(lines):
    rows = [{"id": 1, "ship": None}] * 2
    for data in lines(rows), pa.Table.from_pylist(rows):
        check = {"check": "not_null", "column": "ship.to.zip"}
        assert outcome(data, {**check, "where": "ship IS NOT NULL"}) == (0, 0)
        assert outcome(data, check) == (2, 2)
        report = parshall.check(data, [{"check": "has_columns", "columns": ["ship.zip"]}])
        assert report.status == "failed"


def test_an_object_that_comes_late_still_shows_a_typo(lines):
    data = lines([{"ship": None, "pad": "x" * 2000}] * 1000 + [{"ship": {"city": "Oslo"}}])
    assert outcome(data, satisfies("ship.CITY = 'Oslo'", where="ship IS NOT NULL")) == (1, 0)
    assert "did you mean 'city'" in outcome(data, satisfies("ship.citi = 'Oslo'"))


def test_a_key_that_no_object_has_is_an_error_with_a_remedy(lines):
    check = {"check": "between", "column": "items[].disc", "min": 0}
    without = lines([{"items": [{"p": 1}]}] * 2)
    assert "in any row; if it is optional, write x['disc'] in a lambda" in outcome(without, check)
    check = satisfies("forall(items, x -> x['disc'] >= 0)")
    assert outcome(without, check) == (0, 0)
    assert outcome(lines([{"items": [{"p": 1}, {"disc": -1}]}] * 2), check) == (2, 2)


@pytest.mark.parametrize(("text", "settings"), [("[]", {}), ('{"data": []}', {"records": "data"})])
def test_json_without_rows_passes_row_checks_if_that_is_allowed(tmp_path, text, settings):
    (tmp_path / "none.json").write_text(text)
    data = parshall.source(tmp_path / "none.json", **settings)
    checks = [{"check": "between", "column": "a", "min": 0}, {"check": "unique", "column": "b"}]
    assert parshall.check(data, {"allow_empty": True, "checks": checks}).status == "passed"
    assert parshall.check(data, checks).status == "error"


@pytest.mark.parametrize(("rows", "key"), [(300, "u{}_{}"), (4, "{}user{}@x.com")])
def test_suggest_leaves_the_keys_of_a_map_alone(lines, rows, key):
    def day(number):
        maps = [{key.format(number, i): {"n": 0.5}} for i in range(rows)]
        made = [{"m": m, "in": [{"m": m}], "ship": {"kg": 2}} for m in maps]
        return lines(made, f"{number}.jsonl")

    suite = parshall.suggest(day(1))
    report = parshall.check(day(2), suite)
    assert (report.status, len(report.checks) < 20) == ("passed", True)
    assert any("ship.kg" in result.message for result in report)


@pytest.mark.parametrize(("points", "polygons"), [(3, 1), (3, 6), (0, 2), (2, 0)])
def test_geometries_of_another_shape_fail_only_their_rows(lines, points, polygons):
    point = {"g": {"type": "Point", "at": [10, 95]}}
    polygon = {"g": {"type": "Polygon", "at": [[[1, 2], [3, 400]]]}}
    data = lines([point] * points + [polygon] * polygons)
    for check, kind, count in [
        (satisfies("g.at[1] BETWEEN -90 AND 90"), "Point", points),
        (satisfies("abs(g.at[1]) + 1 < g.at[0]"), "Point", points),
        ({"check": "between", "column": "g.at[]", "max": 90}, "Point", points),
        ({"check": "between", "column": "g.at[][][]", "max": 180}, "Polygon", polygons),
        (satisfies("size(g.at[0]) > 3"), "Polygon", polygons),
    ]:
        assert outcome(data, {**check, "where": f"g.type = '{kind}'"}) == (count, count)
    rows = points + polygons
    assert outcome(data, satisfies("g.at[0] = 10")) == (rows, polygons)
    assert outcome(data, satisfies("g.at[0][1][1] = 400")) == (rows, points)


@pytest.mark.parametrize(("plain", "nested"), [(3, 1), (1, 3)])
@pytest.mark.parametrize(("value", "path"), [([5], "v[0]"), ({"n": 5}, "v.n")])
def test_a_column_of_mixed_shapes_is_judged_by_row(lines, plain, nested, value, path):
    data = lines([{"v": 5, "k": 0}] * plain + [{"v": value, "k": 1}] * nested)
    assert outcome(data, satisfies("v = 5")) == (4, nested)
    assert outcome(data, satisfies(f"{path} = 5")) == (4, plain)


def test_a_message_names_its_own_path(lines):
    checks = [satisfies("tags[1] = 'a'"), {"check": "not_null", "column": "tags[][]"}]
    _, deep = parshall.check(lines([{"tags": ["a", "b"]}] * 2), checks).checks
    assert "but tags[] is string" in deep.message


def test_a_declared_type_keeps_the_groups_of_versions(tmp_path):
    check = {"check": "anomaly", "by": "v", "max_relative_change": 0.5}
    suite = {"source": {"types": {"v": "string"}}, "checks": [check]}
    for day, more in ("2025-03-03", ""), ("2025-03-04", "beta,1\nrc,1\ndev,1\n"):
        (tmp_path / "v.csv").write_text("v,y\n1.10,1\n1.2,1\n" + more)
        report = parshall.check(tmp_path / "v.csv", suite, history=tmp_path / "h.db", now=day)
    assert (report.checks[0].judged_groups, report.checks[0].failed_groups) == (5, 0)


@pytest.mark.parametrize("real", [pa.float32(), pa.float64()])
def test_sets_of_reals_have_no_negative_zero_as_in_spark(real):
    table = pa.table({"d": pa.array([[-0.0, 0.0], [-0.0]], pa.list_(real))})
    for made in (
        "array_distinct(d)",
        "array_union(d, d)",
        "array_intersect(d, d)",
        "array_except(d, slice(d, 1, 0))",
    ):
        assert outcome(table, satisfies(f"array_join({made}, ',') = '0.0'")) == (2, 0)
