"""unique, foreign_key, DISTINCT and by, held against DuckDB."""

import random
from decimal import Decimal

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

import parshall
from helpers import Measured, cli, counts, one, suite_file, values, write


def random_table(seed, rows, keys):
    chance = np.random.default_rng(seed)

    def column(high, nulls=0.05):
        return pa.array(chance.integers(-3, high, rows), mask=chance.random(rows) < nulls)

    return pa.table(
        {
            "n": column(keys),
            "s": pa.compute.binary_join_element_wise("k", column(keys).cast("string"), ""),
            "small": column(3, 0.2),
            "g": column(2),
            "x": column(100),
        }
    )


def stored(table, form, folder):
    if form == "parquet":
        pq.write_table(table, folder / "t.parquet", row_group_size=len(table) // 5 + 1)
    elif form == "csv":
        pyarrow.csv.write_csv(table, folder / "t.csv")
    return table if form == "memory" else folder / f"t.{form}"


def sql(query, **tables):
    connection = duckdb.connect()
    for name, table in tables.items():
        connection.register(name, table)
    return connection.execute(query).fetchone()


@pytest.mark.parametrize(
    ("rows", "keys", "form", "limit"),
    [
        (60, 20, "memory", None),
        (3000, 2000, "csv", None),
        (150_000, 50, "parquet", None),
        (150_000, 400_000, "parquet", "2MB"),
    ],
)
def test_keys_agree_with_duckdb(rows, keys, form, limit, tmp_path):
    table, other = random_table(rows, rows, keys), random_table(1, keys // 2, keys)
    suite, wanted = [], []
    for key in (["n"], ["s"], ["s", "small"]):
        for by in ([], ["g"]):
            options = {"columns": key, "where": "x > 10", **({"by": by} if by else {})}
            present = " AND ".join(f"{column} IS NOT NULL" for column in key)
            same = " AND ".join(f"o.{column} = t.{column}" for column in key)
            marked = f"""(SELECT g, {present} AS present,
                EXISTS (SELECT 1 FROM o WHERE {same}) AS found,
                count(*) OVER (PARTITION BY {", ".join(key + by)}) > 1 AS repeated
                FROM t WHERE x > 10)"""
            for check, judged, failed in [
                ({"check": "unique"}, "present", "present AND repeated"),
                ({"check": "unique", "nulls": "equal"}, "true", "repeated"),
                ({"check": "unique", "nulls": "fail"}, "true", "repeated OR NOT present"),
                ({"check": "foreign_key", "ref": "o"}, "present", "present AND NOT found"),
            ]:
                suite.append({**check, **options})
                query = f"""SELECT count_if({judged}), count_if({failed}), count_if(NOT {judged}),
                    count(DISTINCT coalesce(g, 9)) FILTER ({failed}) FROM {marked}"""
                wanted.append(sql(query, t=table, o=other))
    data = stored(table, form, tmp_path)
    report = parshall.check(data, suite, refs={"o": other}, memory_limit=limit)
    assert report.scans == 1
    for check, result, expected in zip(suite, report.checks, wanted, strict=True):
        assert counts(result) == expected[:3], check
        assert result.failed_groups == (expected[3] if "by" in check else None), check
    exprs = ["count(DISTINCT n)", "count(DISTINCT s) FILTER (WHERE x < 9)", "count(DISTINCT x % 7)"]
    assert tuple(values(data, *exprs, memory_limit=limit)) == sql(
        f"SELECT {', '.join(exprs)} FROM t", t=table
    )


@pytest.mark.parametrize(
    "check",
    [{"check": "unique", "column": "n"}, {"check": "row_count", "max": 1, "by": ["n"]}],
)
def test_past_the_limit_keys_and_groups_go_to_disk(check, tmp_path):
    table = random_table(2, 200_000, 400_000)
    with pytest.raises(parshall.Error, match="spill file"):
        parshall.check(table, [check], memory_limit="1MB", spill_directory=tmp_path / "missing")
    spilled = parshall.check(table, [check], memory_limit="1MB", spill_directory=tmp_path)
    assert spilled.checks == parshall.check(table, [check]).checks
    assert spilled.status == "failed"
    assert list(tmp_path.iterdir()) == []


def test_the_most_repeated_keys_are_the_samples():
    table = pa.table({"a": [1, 2, 2, 3, 3, 3, -4, -4, 5, 5], "b": ["x"] * 10})
    result = one(table, check="unique", columns=["a", "b"])
    assert result.message == "(a, b) is unique: not true in 9 of 10 rows (90%)"
    assert result.samples[0].values == "a = 3, b = 'x' in 3 rows"
    assert [sample.values for sample in one(table, check="unique", column="a").samples] == [
        "a = 3 in 3 rows",
        "a = -4 in 2 rows",
        "a = 2 in 2 rows",
    ]


def test_whole_rows_repeat_though_they_hold_nulls():
    table = pa.table({"id": [1, 1, 2], "note": [None, None, "x"]})
    assert counts(one(table, check="unique")) == (3, 2, 0)
    assert counts(one(table, check="unique", nulls="distinct")) == (1, 0, 2)


def test_guesses_about_the_other_table_are_noted(tmp_path):
    other = write(tmp_path / "r.csv", "k;x\n1;2\n")
    check = {"check": "foreign_key", "column": "k", "ref": "r"}
    (note,) = parshall.check(pa.table({"k": [1]}), [check], refs={"r": other}).notes
    assert note.startswith("in the table 'r', ")


def test_keys_are_equal_as_spark_groups_them():
    nan = float("nan")
    table = pa.table(
        {
            "f": [0.0, -0.0, nan, -nan, 1.0],
            "s": [{"a": 1}, {"a": 1}, {"a": None}, None, {"a": 2}],
            "nothing": pa.nulls(5),
            "list": [[1]] * 5,
        }
    )
    assert counts(one(table, check="unique", column="f")) == (5, 4, 0)
    assert counts(one(table, check="unique", column="s")) == (4, 2, 1)
    assert counts(one(table, check="unique", column="nothing")) == (0, 0, 5)
    assert counts(one(table, check="unique")) == (5, 2, 0)


def test_a_text_file_has_one_key_for_each_value(tmp_path):
    rows = ["7,1.5,2024-01-02", "007,1.50,2024-01-02 00:00:00", "7.0,15e-1,2024-01-03", "x7,2,"]
    path = write(tmp_path / "t.csv", "\n".join(["id,price,day", *rows]))
    failed = [counts(one(path, check="unique", column=c))[1] for c in ("id", "price", "day")]
    assert failed == [2, 3, 2]

    def missing(keys):
        check = {"check": "foreign_key", "column": "id", "ref": "r"}
        return counts(parshall.check(path, [check], refs={"r": keys}).checks[0])[1]

    assert missing(pa.table({"id": [7]})) == 1
    assert missing(pa.table({"id": ["007", "x7"]})) == 2
    assert missing(write(tmp_path / "r.csv", "id\n7\n8\n")) == 2


def test_foreign_keys_of_other_types_and_tables_that_are_wrong():
    table = pa.table({"k": pa.array([1, 2, 2**53 + 1]), "flag": [True] * 3})
    other = pa.table({"d": [Decimal("1.0"), Decimal("2.5"), Decimal(2**53)], "t": ["1", "02", "x"]})

    def result(**keys):
        check = {"check": "foreign_key", "column": "k", "ref": "r", **keys}
        return parshall.check(table, [check], refs={"r": other.to_reader()}).checks[0]

    assert counts(result(ref_columns=["d"])) == (3, 2, 0)
    assert counts(result(ref_columns=["t"])) == (3, 1, 0)
    assert "in the table 'r', there is no column 'k'" in result().message
    assert "--ref s=PATH" in result(ref="s").message
    assert "type error" in result(column="flag", ref_columns=["d"]).message


def test_the_command_takes_tables_in_several_files(tmp_path):
    suite = suite_file(tmp_path, {"check": "foreign_key", "column": "k", "ref": "r"})
    data = write(tmp_path / "t.csv", "k\n1\n2\n")
    refs = [f"--ref=r={write(tmp_path / f'{k}.csv', f'k{chr(10)}{k}')}" for k in (1, 2)]
    assert cli("check", suite, data, *refs).returncode == 0
    assert "k = 2 in 1 row" in cli("check", suite, data, refs[0]).stdout
    assert cli("check", suite, data, f"--ref=r={tmp_path / 'none.csv'}").returncode == 2


def test_ratios():
    table = pa.table({"k": ["a", "a", None, None, "b"]})
    assert one(table, check="distinct_ratio", column="k", min=0).value == 2 / 3
    assert one(table, check="unique_ratio", column="k", min=0).value == 2 / 5
    assert one(table.slice(0, 0), check="unique_ratio", column="k", min=0).status == "failed"


SALES = pa.table(
    {
        "region": ["n", "n", "n", "n", "s", "s", None, "w"],
        "price": [1, 2, 3, None, None, 50, None, 7],
    }
)


def test_a_row_check_is_judged_in_each_group():
    result = one(SALES, check="not_null", column="price", by=["region"], tolerance=0.4)
    assert (result.status, counts(result)) == ("failed", (8, 3, 0))
    assert (result.judged_groups, result.failed_groups) == (4, 2)
    assert result.worst_groups == (
        ("region = NULL", "not true in 1 of 1 row (100%)"),
        ("region = 's'", "not true in 1 of 2 rows (50%)"),
    )
    assert one(SALES, check="not_null", column="price", tolerance=0.4).status == "passed"


def test_a_figure_is_judged_in_each_group_that_has_a_row():
    check = {"check": "metric", "expr": "max(price)", "max": 5, "by": "region"}
    report = parshall.check(SALES, [{**check, "where": "region IS NOT NULL"}])
    fields = report.to_dict()["checks"][0]
    assert (fields["judged_groups"], fields["failed_groups"]) == (3, 2)
    assert [group["key"] for group in fields["worst_groups"]] == ["region = 's'", "region = 'w'"]
    assert parshall.check(SALES, [{**check, "where": "false"}]).status == "warned"
    hidden = parshall.check(SALES, [check], samples=0)
    assert "'s'" not in hidden.to_json() + str(hidden)


def test_every_group_gets_its_own_figures():
    table = random_table(3, 50_000, 3000)
    seen = []

    class Noted(Measured):
        def judge(self, values):
            seen.append(values["value"])
            return True

    expr = "count(*) * 1000000 + count(DISTINCT small) * 100000 + coalesce(sum(x), 0)"
    report = parshall.check(table, [Noted(expr, by=["s", "g"])], memory_limit="1MB")
    (wanted,) = sql(f"SELECT list(v) FROM (SELECT {expr} v FROM t GROUP BY s, g)", t=table)
    assert sorted(seen) == sorted(wanted)
    assert report.checks[0].judged_groups == len(wanted)


def test_the_order_of_rows_changes_nothing():
    table = random_table(4, 5000, 1000)
    order = random.Random(4).sample(range(5000), 5000)
    suite = [{"check": "unique", "column": "s", "by": ["small"]}]
    assert parshall.check(table.take(order), suite).checks == parshall.check(table, suite).checks


def test_keys_cannot_be_observed():
    frame = parshall.Session().from_arrow(SALES)
    with pytest.raises(parshall.Error, match="cannot be observed"):
        parshall.observe(frame, [{"check": "unique", "column": "price"}])
