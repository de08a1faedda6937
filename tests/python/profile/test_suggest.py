"""A suggested suite passes its data, passes more of the same kind, and fails a spoilt copy."""

import csv
import json
import math
import random
import re
import subprocess
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

import parshall
from helpers import COMMAND, ROOT, cli, write

BIRDSTRIKES = ROOT / "examples" / "birdstrikes.csv"
SHARED = ROOT.parent / "shared" / "data"


def checks_in(text):
    return YAML(typ="safe", pure=True).load(text)["checks"]


def passing_suite(data, folder):
    text = parshall.suggest(data)
    assert "Left out" not in text
    suite = write(folder / "suggested.yaml", text)
    report = parshall.check(data, suite)
    assert report.status == "passed", str(report)
    return suite


def broken(data, suite):
    """The checks that do not pass, as `check:column`."""
    results = parshall.check(data, suite).checks
    return {":".join(r.id.split(":")[:2]) for r in results if r.status != "passed"}


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def as_csv(path, rows, names=None):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, names or list(rows[0]), extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return path


def assert_caught(path, folder, faults):
    """Each fault spoils one cell, in a row of its own."""
    suite, rows = passing_suite(path, folder), rows_of(path)
    for row, (column, value, _) in zip(rows[100:], faults, strict=False):
        assert row[column] != value
        row[column] = value
    found = broken(as_csv(folder / "spoilt.csv", rows), suite)
    assert found == {
        f"{check}:{column}" for column, _, checks in faults for check in checks.split()
    }


def test_single_faults_in_birdstrikes_are_caught(tmp_path):
    faults = [
        ("Airport Name", "", "not_null"),
        ("Wildlife Size", "Enormous", "in_set"),
        ("Time of day", "day", "in_set"),
        ("Flight Date", "1970-01-01", "between"),
        ("Cost Repair", "-1", "between"),
        ("Cost Total $", "unknown", "parses_as between"),
        ("Speed IAS in knots", "9999", "between"),
        ("Origin State", "Texas " * 20, "length in_set"),
    ]
    assert_caught(BIRDSTRIKES, tmp_path, faults)


def test_faults_of_the_whole_file_are_caught(tmp_path):
    suite, rows = passing_suite(BIRDSTRIKES, tmp_path), rows_of(BIRDSTRIKES)
    names, copy = list(rows[0]), tmp_path / "copy.csv"
    assert parshall.check(as_csv(copy, [], names), suite).status == "failed"
    assert parshall.check(as_csv(copy, rows[:50]), suite).status != "passed"
    assert any(
        key.startswith("has_columns") for key in broken(as_csv(copy, rows, names[1:]), suite)
    )
    for row in rows[::2]:
        row |= {"Speed IAS in knots": "", "Effect Amount of damage": "?"}
    results = parshall.check(as_csv(copy, rows), suite).checks
    assert [(r.check, r.severity) for r in results if r.status != "passed"] == [
        ("in_set", "warning"),
        ("in_set", "critical"),
        ("completeness", "warning"),
    ]


@pytest.mark.quick
def test_later_birdstrikes_pass_the_suite_of_earlier_ones(tmp_path):
    rows = sorted(rows_of(BIRDSTRIKES), key=lambda row: row["Flight Date"])
    suite = passing_suite(as_csv(tmp_path / "earlier.csv", rows[:7000]), tmp_path)
    report = parshall.check(as_csv(tmp_path / "later.csv", rows[7000:]), suite)
    # The file has one damage code that is unlike all the others.
    (failed,) = (r for r in report.checks if r.status != "passed" and r.severity == "critical")
    assert (failed.failed_rows, failed.samples[0].values) == (1, "'B'")


def orders(day, size=5000):
    generator = np.random.default_rng(day)
    start = datetime(2025, 3, 1, tzinfo=timezone.utc) + timedelta(day)
    return {
        "order_id": list(range(day * size, (day + 1) * size)),
        "customer_id": generator.integers(1, 900 * (day + 1), size).tolist(),
        "batch": [f"{start:%Y%m%d}-{i % 2}" for i in range(size)],
        "status": generator.choice(["new", "paid", "NO"], size).tolist(),
        "sku": [f"SKU-{n:05}" for n in generator.integers(20_000, size=size)],
        "email": [f"u{n}@example.org" for n in generator.integers(9000, size=size)],
        "price": generator.lognormal(3, 1, size).tolist(),
        "at": [start + timedelta(seconds=i) for i in range(size)],
        "to": [{"order": i % 9, "note": None} if i % 4 else None for i in range(size)],
    }


def test_orders_of_another_day_pass_and_their_faults_do_not(tmp_path):
    suite = passing_suite(pa.table(orders(0)), tmp_path)
    for day, size in ((1, 5000), (400, 1500), (2, 40_000)):
        assert broken(pa.table(orders(day, size)), suite) == set()
    spoilt = orders(1)
    for name, value in {
        "order_id": spoilt["order_id"][0],
        "customer_id": -1,
        "status": "no",
        "sku": "sku-00001",
        "email": "nobody",
        "price": math.nan,
        "at": datetime(2099, 1, 1, tzinfo=timezone.utc),
        "to": {"order": None, "note": None},
    }.items():
        spoilt[name][7] = value
    assert broken(pa.table(spoilt), suite) == {
        "unique:order_id",
        "between:customer_id",
        "in_set:status",
        "matches:sku",
        "format:email",
        "between:price",
        "between:at",
        "not_null:to.order",
    }
    retyped = {**orders(1), "customer_id": [1.0] * 5000}
    assert [key.partition(":")[0] for key in broken(pa.table(retyped), suite)] == ["schema"]


@pytest.mark.quick
def test_unique_is_suggested_only_where_it_is_sure():
    def unique_lines(data):
        return re.findall(r"^  (# )?- \{check: unique", parshall.suggest(data), re.MULTILINE)

    def once(table):
        return pa.RecordBatchReader.from_batches(table.schema, table.to_batches())

    keys = pa.table({"id": np.arange(50_000)})
    one_twice = pa.concat_tables([keys, keys[:1]])
    assert unique_lines(keys) == [""]
    assert unique_lines(once(keys[:1000])) == [""]
    assert unique_lines(one_twice) == ["# "]
    assert "does not pass it" in parshall.suggest(one_twice)
    assert unique_lines(once(keys)) == ["# "]
    assert "could not be read again" in parshall.suggest(once(keys))
    few = pa.table({"order_id": [10, 70, 90], "customer_id": [5, 40, 300]})
    checks = [check for check in checks_in(parshall.suggest(few)) if check["check"] == "unique"]
    assert [check.get("severity") for check in checks] == [None, "warning"]
    assert unique_lines(pa.table({"weight": np.arange(500) / 7})) == []


@pytest.mark.quick
def test_data_is_read_once_unless_a_check_needs_trying():
    class Counting:
        def __init__(self, table):
            self.table, self.reads = table, 0

        def __arrow_c_stream__(self, requested_schema=None):
            self.reads += 1
            return self.table.__arrow_c_stream__()

    for name, reads in (("size", 1), ("id", 2)):
        data = Counting(pa.table({name: np.arange(5000) * 7}))
        parshall.suggest(data)
        assert data.reads == reads


def test_dirty_cells_are_allowed_for_but_hide_no_outlier(tmp_path):
    cells = ["NA", "nan", "inf", "5d", "0x1p9", *map(str, range(2000))]
    days = ["soon", *["2024-01-01"] * (len(cells) - 1)]
    rows = [{"n": cell, "day": day} for cell, day in zip(cells, days, strict=True)]
    path = as_csv(tmp_path / "a.csv", rows)
    assert_caught(path, tmp_path, [("n", "-3", "between")])
    assert "It allows for 1 cell of another kind, such as 'soon'" in parshall.suggest(path)


def test_names_and_values_stay_text(tmp_path):
    texts = ["NO", "null", "007", "1e3", "~", "", " a", ":day", "a: b, #c", "*x", '"\\', "x\n- y"]
    texts += ["\x00\x1b\x85\u2028\ufeff\uffff😀", "`", "a.b", "select", "<<"]
    table = pa.table({name.strip("\0"): texts * 10 for name in ["yes", *texts[1:]] if name})
    nested = table.append_column(
        "end", pa.array([{"a`b.c": math.inf}, {"a`b.c": 1.0}, None] * 60)[:170]
    )
    suite = passing_suite(nested, tmp_path).read_text()
    assert suite.replace("\n", "").replace("😀", "").isprintable()
    sets = {c["column"]: c["values"] for c in checks_in(suite) if c["check"] == "in_set"}
    assert sets == {name: sorted(texts, key=str.encode) for name in table.column_names}


def test_a_name_that_is_there_twice_gets_no_checks(tmp_path):
    table = pa.table([[1], ["a"], [{"b": 1}], [2], [3]], names=["x", "x", "a", "a.b", "y"])
    named = {c.get("column") for c in checks_in(passing_suite(table, tmp_path).read_text())}
    assert named == {None, "a", "y"}


COLUMNS = st.sampled_from(
    [
        (pa.int64(), st.integers(-(2**63), 2**63 - 1)),
        (pa.uint64(), st.integers(0, 2**64 - 1)),
        (pa.float64(), st.floats()),
        (pa.float32(), st.floats(width=32)),
        (pa.decimal128(38, 9), st.decimals(Decimal("-1e18"), Decimal("1e18"), places=9)),
        (pa.date32(), st.dates()),
        (pa.timestamp("us"), st.datetimes()),
        (pa.duration("us"), st.timedeltas(timedelta(-9), timedelta(9))),
        (pa.time64("us"), st.times()),
        (pa.string(), st.text(max_size=3)),
        (pa.string(), st.text("AZ09-]^\\&[", min_size=1, max_size=9)),
        (pa.binary(), st.binary(max_size=3)),
        (pa.list_(pa.bool_()), st.lists(st.booleans(), max_size=2)),
    ]
)


@settings(max_examples=80, deadline=None, derandomize=True)
@given(kind=COLUMNS, name=st.sampled_from(["x", "id"]), data=st.data())
def test_any_column_passes_its_suite(tmp_path_factory, kind, name, data):
    values = data.draw(st.lists(st.none() | kind[1], max_size=60)) * data.draw(st.integers(1, 9))
    passing_suite(pa.table({name: pa.array(values, kind[0])}), tmp_path_factory.getbasetemp())


def test_any_text_column_passes_its_suite(tmp_path):
    cells = ["", "NA", "1", "-7", "007", "2.5", "1e400", "nan", str(10**25), "true", "word", " 3 "]
    cells += [date(2024, 2, 29).isoformat(), "2024-02-29T10:00:00+02:00", "+4", str(2**53 + 1)]
    generator, columns = random.Random(3), {}
    for i in range(150):
        some = generator.sample(cells, generator.randint(1, 3))
        name = f"c{i}_id" if i % 3 == 0 else f"c{i}"
        columns[name] = generator.choices(some, [20, 4, 1][: len(some)], k=60)
    passing_suite(as_csv(tmp_path / "a.csv", pa.table(columns).to_pylist()), tmp_path)


def test_empty_null_and_wide_tables(tmp_path):
    for data in (
        pa.table({}),
        pa.table({"a": pa.array([], pa.int64())}),
        pa.table({"a": pa.nulls(3), "b": pa.nulls(3, pa.string())}),
        write(tmp_path / "header.csv", "a,b\n"),
        write(tmp_path / "nulls.csv", "a,b\n,\n1,\n"),
    ):
        passing_suite(data, tmp_path)
    wide = pa.table({f"c{i}": [i, 2 * i] for i in range(2000)})
    assert passing_suite(wide, tmp_path).read_text().count("check: not_null") == 2000


def test_the_command_leads_to_a_check_and_keeps_an_edited_suite(tmp_path):
    suite = tmp_path / "suite.yaml"
    assert cli("suggest", BIRDSTRIKES, "--output", suite).returncode == 0
    assert "# 'Wildlife Size': string, 3 distinct values\n" in suite.read_text()
    assert cli("check", suite, BIRDSTRIKES).returncode == 0
    with BIRDSTRIKES.open() as piped:
        assert (
            subprocess.check_output([*COMMAND, "suggest", "-"], stdin=piped) == suite.read_bytes()
        )
    suite.write_text("edited")
    refused = cli("suggest", BIRDSTRIKES, "--output", suite)
    assert (refused.returncode, suite.read_text()) == (2, "edited")
    assert "--overwrite" in refused.stderr
    assert cli("suggest", BIRDSTRIKES, "--output", suite, "--overwrite").returncode == 0
    assert checks_in(suite.read_text())


@pytest.mark.shared
def test_faults_in_airports_and_flights_are_caught(tmp_path):
    airports = [
        ("iata", "00M", "unique"),
        ("iata", "lax", "matches"),
        ("name", "", "not_null"),
        ("state", "Texas", "length matches"),
        ("latitude", "4071", "between"),
        ("longitude", "W", "parses_as between"),
    ]
    assert_caught(SHARED / "airports.csv", tmp_path, airports)
    flights = [("origin", "JF", "length"), ("count", "-2", "between")]
    assert_caught(SHARED / "flights-airport.csv", tmp_path, flights)


@pytest.mark.shared
def test_penguins_and_other_writers_parquet(tmp_path):
    penguins = json.loads((SHARED / "penguins.json").read_text())
    suite = passing_suite(SHARED / "penguins.json", tmp_path)
    assert "'.' is in just 1 row" in suite.read_text()
    penguins[0] |= {"Species": "Emperor", "Body Mass (g)": 375_000}
    spoilt = write(tmp_path / "spoilt.json", json.dumps(penguins))
    assert broken(spoilt, suite) == {"in_set:Species", "between:Body Mass (g)"}
    paths = sorted((SHARED / "parquet-testing").glob("*.parquet"))
    assert len(paths) > 10
    for path in paths:
        assert broken(pq.read_table(path), passing_suite(path, tmp_path)) == set()


def test_a_decimal_just_above_one_is_no_share(tmp_path):
    table = pa.table({"d": [Decimal("1." + "0" * 25 + "1"), Decimal("0.6")] * 20})
    suite = write(tmp_path / "suite.yaml", parshall.suggest(table))
    assert parshall.check(table, suite).status == "passed"
