"""The rows that key checks split off are the rows that they count, in memory and on disk."""

import random
from collections import Counter
from datetime import date, datetime
from decimal import Decimal

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

import parshall

VALUES = {
    pa.bool_(): [True, False],
    pa.int8(): [0, 1, -1],
    pa.int64(): [0, 1, -(2**63)],
    pa.float64(): [0.0, 1.5, float("inf")],
    pa.decimal128(20, 2): [Decimal(0), Decimal("1.50"), Decimal(-3)],
    pa.string(): ["", "a", ":"],
    pa.binary(): [b"", b"\0", b"="],
    pa.dictionary(pa.int8(), pa.string()): ["", "a", "b"],
    pa.date32(): [date(1970, 1, 1), date(2024, 5, 1)],
    pa.timestamp("us"): [datetime(1970, 1, 1), datetime(2024, 5, 1, 12)],
    pa.struct({"x": pa.int64()}): [{"x": None}, {"x": 0}, {"x": 1}],
    pa.null(): [None],
}


def column_of(rng, kind, rows):
    nulls = rng.choice([0, 0.2, 0.6, 1])
    cells = [None if rng.random() < nulls else rng.choice(VALUES[kind]) for _ in range(rows + 1)]
    return pa.array(cells, kind).slice(1)


def expected_rows(table, check, ref):
    rows = [row for row in table.to_pylist() if "where" not in check or row["n"] % 3 > 0]
    key = check["columns"]

    def cells(row, names):
        return repr([row[name] for name in names])

    counts = Counter(cells(row, check.get("by", []) + key) for row in rows)
    known = {cells(row, key) for row in ref.to_pylist()}

    def fails(row):
        if check["nulls"] != "equal" and any(row[name] is None for name in key):
            return check["nulls"] == "fail"
        if "ref" in check:
            return cells(row, key) not in known
        return counts[cells(row, check.get("by", []) + key)] > 1

    return [row["n"] for row in rows if fails(row)]


@pytest.mark.parametrize("kind", VALUES, ids=str)
def test_split_rows_are_those_counted_whatever_the_nulls(kind):
    rng = random.Random(str(kind))
    for _ in range(24):
        kinds = {"a": kind, "b": rng.choice(list(VALUES)), "g": rng.choice(list(VALUES))}
        rows = rng.choice([1, 3, 12])
        table = pa.table({name: column_of(rng, of, rows) for name, of in kinds.items()})
        table = table.append_column("n", pa.array(range(rows)))
        ref = pa.table({name: column_of(rng, of, 3) for name, of in kinds.items()})
        check = rng.choice(
            [{"check": "unique", "nulls": nulls} for nulls in ("skip", "fail", "equal")]
            + [{"check": "foreign_key", "ref": "ref", "nulls": nulls} for nulls in ("skip", "fail")]
        )
        check["columns"] = rng.choice([["a"], ["a"], ["a", "b"]])
        check |= rng.choice([{}, {"by": ["g"]}]) | rng.choice([{}, {"where": "n % 3 > 0"}])
        if "ref" in check and any(pa.types.is_struct(kinds[name]) for name in check["columns"]):
            continue  # A struct is no foreign key.
        expected = expected_rows(table, check, ref)
        # No key fits in a limit of one byte.
        for limit in (None, 1):
            parts = parshall.split(table, [check], refs={"ref": ref}, memory_limit=limit)
            assert parts.report.checks[0].failed_rows == len(expected), (check, table)
            assert parts.failed["n"].to_pylist() == expected, (check, table)


def test_repeated_nulls_of_a_whole_row_are_split():
    parts = parshall.split(pa.table({"b": [None, None, True]}), [{"check": "unique"}])
    assert parts.failed["b"].to_pylist() == [None, None]


@pytest.fixture(scope="module")
def lines():
    rng, rows = np.random.default_rng(3), 70_000
    return pa.table(
        {
            "n": np.arange(rows),
            "k": pa.array(rng.integers(0, rows, rows), mask=rng.random(rows) < 0.05),
            "g": rng.integers(0, rows // 3, rows),
            "line": pa.array(rng.integers(0, 3, rows), mask=rng.random(rows) < 0.3),
        }
    )


REF = pa.table({"k": np.arange(0, 70_000, 2), "line": np.zeros(35_000, np.int64)})
KEYS = {
    "unique": (
        {"check": "unique", "column": "k"},
        "k IS NOT NULL AND count(*) OVER (PARTITION BY k) > 1",
    ),
    "missing": ({"check": "foreign_key", "column": "k", "ref": "ref"}, "k % 2 = 1"),
    "few keys in many groups": (
        {"check": "unique", "column": "line", "by": ["g"], "nulls": "equal"},
        "count(*) OVER (PARTITION BY g, line) > 1",
    ),
    "few missing keys in many groups": (
        {"check": "foreign_key", "column": "line", "ref": "ref", "by": ["g"]},
        "line > 0",
    ),
}


@pytest.mark.parametrize(
    ("name", "form"), list(zip(KEYS, ["stream", "csv", "parquet", "parquet"], strict=True))
)
def test_failing_keys_on_disk_give_the_same_rows_in_order(lines, name, form, tmp_path):
    check, fails = KEYS[name]
    data = tmp_path / f"lines.{form}"
    if form == "csv":
        pyarrow.csv.write_csv(lines, data)
    elif form == "parquet":
        pq.write_table(lines, data, row_group_size=30_001)
    else:
        data = lines.to_reader(max_chunksize=9_999)
    parts = parshall.split(data, [check], refs={"ref": REF}, memory_limit="1MB")
    marked = duckdb.sql(f"SELECT n, g, {fails} AS fails FROM lines").filter("fails")
    expected = marked.order("n").fetchnumpy()
    assert parts.failed["n"].cast(pa.int64()).to_pylist() == expected["n"].tolist()
    assert parts.passed.num_rows + parts.failed.num_rows == lines.num_rows
    # The third scan is the one that looks for the rows of the keys on disk.
    assert parts.report.scans == 3
    if "by" in check:
        result = parts.report.checks[0]
        assert result.failed_groups == len(set(expected["g"]))
        assert result == parshall.check(lines, [check], refs={"ref": REF}).checks[0]


def test_distinct_counts_meet_their_groups_on_disk(lines):
    expr = "count(DISTINCT k) - count(DISTINCT line) + sum(n) % 2"
    check = {"check": "metric", "expr": expr, "max": 1, "by": ["g"]}
    result = parshall.check(lines, [check], memory_limit="1MB").checks[0]
    values = duckdb.sql(f"SELECT {expr} AS v FROM lines GROUP BY g").fetchnumpy()["v"]
    assert (result.judged_groups, result.failed_groups) == (len(values), (values > 1).sum())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'k;n\n1,5;0\n2;1\n\n"x\ny";2\nragged\n1,50;3\n;4\n"x\ny";5\n'),
        ("a.json", '[{"k": 1, "n": 0}, {"n": 1}, {"k": 2, "n": 2}, {"k": 1, "n": 3}]'),
    ],
)
def test_rows_of_text_are_found_by_position_not_by_line(name, text, tmp_path):
    checks = [
        {"check": "unique", "column": "k"},
        {"check": "not_null", "column": "k"},
        {"check": "unique", "column": "k", "nulls": "fail", "severity": "warning"},
    ]
    suite = {"source": {"ragged_lines": "fail"} if name == "a.csv" else {}, "checks": checks}
    (tmp_path / name).write_text(text)
    in_memory, on_disk = (
        parshall.split(tmp_path / name, suite, memory_limit=limit) for limit in (None, 1)
    )
    assert on_disk.report.scans == in_memory.report.scans + 1
    assert (on_disk.failed, on_disk.passed) == (in_memory.failed, in_memory.passed)
