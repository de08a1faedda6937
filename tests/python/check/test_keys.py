"""unique, foreign_key, DISTINCT and by, held against DuckDB."""

import random
from collections import Counter

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

import parshall
from helpers import Measured, cli, counts, suite_file, values, write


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


@pytest.mark.quick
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


def test_the_command_takes_tables_in_several_files(tmp_path):
    suite = suite_file(tmp_path, {"check": "foreign_key", "column": "k", "ref": "r"})
    data = write(tmp_path / "t.csv", "k\n1\n2\n")
    refs = [f"--ref=r={write(tmp_path / f'{k}.csv', f'k{chr(10)}{k}')}" for k in (1, 2)]
    assert cli("check", suite, data, *refs).returncode == 0
    assert "k = 2 in 1 row" in cli("check", suite, data, refs[0]).stdout
    assert cli("check", suite, data, f"--ref=r={tmp_path / 'none.csv'}").returncode == 2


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


@pytest.mark.quick
def test_the_order_of_rows_changes_nothing():
    table = random_table(4, 5000, 1000)
    order = random.Random(4).sample(range(5000), 5000)
    suite = [{"check": "unique", "column": "s", "by": ["small"]}]
    assert parshall.check(table.take(order), suite).checks == parshall.check(table, suite).checks


def test_keys_cannot_be_observed():
    frame = parshall.Session().from_arrow(pa.table({"price": [1]}))
    with pytest.raises(parshall.Error, match="cannot be observed"):
        parshall.observe(frame, [{"check": "unique", "column": "price"}])


@pytest.mark.parametrize("limit", [None, "300KB"])
@pytest.mark.parametrize("nulls", ["skip", "fail"])
def test_the_rows_whose_elements_break_a_key(nulls, limit):
    draw = random.Random(1)
    keys = [
        [draw.choice([None, *[draw.randrange(40_000)] * 30]) for _ in range(draw.randrange(4))]
        for _ in range(8000)
    ]
    keys += keys[:500]
    data = pa.table({"id": range(len(keys)), "keys": keys})
    seen = Counter(key for row in keys for key in row)
    breaks = {"unique": lambda key: seen[key] > 1, "foreign_key": lambda key: key % 7 == 0}
    refs = {"r": pa.table({"k": [key for key in range(40_000) if key % 7]})}
    for kind, more in [("unique", {}), ("foreign_key", {"ref": "r", "ref_columns": ["k"]})]:
        check = {"check": kind, "column": "keys[]", "nulls": nulls, **more}
        parts = parshall.split(data, [check], refs=refs, memory_limit=limit)
        wanted = [
            number
            for number, row in enumerate(keys)
            if any(nulls == "fail" if key is None else breaks[kind](key) for key in row)
        ]
        assert sorted(parts.failed["id"].to_pylist()) == wanted
        assert parts.report.checks[0].failed_rows == len(wanted) > 1000
