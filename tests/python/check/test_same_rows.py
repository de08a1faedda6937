"""same_rows beside DuckDB's joins, in memory and spilled, and between kinds of source."""

import json
from datetime import timedelta

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

import parshall
from helpers import cli, write

ROWS = 50_000
BY_KEY = {"check": "same_rows", "ref": "copy", "key": ["id", "part"]}
PAIRED = """WITH h AS (SELECT id, part, count(*) AS n, first(note) AS note, first(price) AS price
        FROM here GROUP BY id, part),
    c AS (SELECT id, part, count(*) AS n, first(note) AS note, first(price) AS price
        FROM copy GROUP BY id, part),
    j AS (SELECT h.n AS h, c.n AS c, h.n = 1 AND c.n = 1 AS one,
        h.note IS DISTINCT FROM c.note AS note, h.price IS DISTINCT FROM c.price AS price
        FROM h FULL JOIN c ON h.id IS NOT DISTINCT FROM c.id AND h.part = c.part)
    SELECT sum(h) FILTER (c IS NULL), sum(c) FILTER (h IS NULL), count_if(one AND (note OR price)),
        sum(h) FILTER (h + c > 2), sum(c) FILTER (h + c > 2), count_if(one AND note),
        count_if(one AND price) FROM j"""


def version(seed):
    """The same rows in another order, with a few lost, repeated or changed."""
    own, shared = np.random.default_rng(seed), np.random.default_rng(0)

    def changed(values, share):
        return pa.array(values + (own.random(ROWS) < share), mask=own.random(ROWS) < share)

    table = pa.table(
        {
            "id": pa.array(np.arange(ROWS) // 2, mask=np.arange(ROWS) < 40),
            "part": ["left", "right"] * (ROWS // 2),
            "note": changed(shared.integers(10**9, size=ROWS), 0.01).cast(pa.string()),
            "price": changed(shared.integers(9999, size=ROWS) / 100, 0.02),
        }
    )
    return table.take(
        own.permutation(np.repeat(np.arange(ROWS), own.choice(3, ROWS, p=[0.02, 0.97, 0.01])))
    )


HERE, COPY = version(1), version(2)


def answer(query):
    connection = duckdb.connect()
    connection.register("here", HERE)
    connection.register("copy", COPY)
    return connection.execute(query).fetchone()


def counts_of(result):
    columns = dict(result.changed_columns)
    repeated = result.repeated_here, result.repeated_in_ref
    return (
        result.only_here,
        result.only_in_ref,
        result.changed,
        *repeated,
        columns["note"],
        columns["price"],
    )


@pytest.mark.parametrize("limit", [None, "1MB"])
def test_by_key(limit):
    parts = parshall.split(HERE, [BY_KEY], refs={"copy": COPY.to_reader()}, memory_limit=limit)
    result, wanted = parts.report.checks[0], answer(PAIRED)
    assert counts_of(result) == wanted
    assert min(wanted) > 100
    assert parts.failed.num_rows == result.failed_rows == wanted[0] + wanted[2] + wanted[3]
    rest = parshall.check(parts.passed, [BY_KEY], refs={"copy": COPY}).checks[0]
    assert rest.failed_rows == 0


@pytest.mark.parametrize("limit", [None, "1MB"])
def test_without_a_key(limit):
    check = {"check": "same_rows", "ref": "copy"}
    report = parshall.check(
        HERE, [check, check | {"by": "part"}], refs={"copy": COPY}, memory_limit=limit
    )
    surplus = "(SELECT count(*) FROM (FROM {} EXCEPT ALL FROM {}))"
    wanted = answer(f"SELECT {surplus.format('here', 'copy')}, {surplus.format('copy', 'here')}")
    assert [(result.only_here, result.only_in_ref) for result in report] == [wanted, wanted]


def test_one_key_may_have_more_rows_than_fit():
    many = pa.table({"id": [1] * ROWS, "note": ["some text"] * ROWS})
    check = {"check": "same_rows", "ref": "copy", "key": "id"}
    result = parshall.check(many, [check], refs={"copy": many[:1]}, memory_limit="200KB").checks[0]
    assert (result.repeated_here, result.repeated_in_ref, result.changed) == (ROWS, 1, 0)


def test_the_command_writes_the_rows_that_differ(tmp_path):
    pyarrow.csv.write_csv(HERE, tmp_path / "here.csv")
    pq.write_table(COPY, tmp_path / "copy.parquet")
    suite = write(tmp_path / "suite.json", json.dumps({"checks": [BY_KEY]}))
    done = cli(
        "check",
        suite,
        tmp_path / "here.csv",
        "--ref",
        f"copy={tmp_path}/copy.parquet",
        "--failed",
        tmp_path / "failed.parquet",
        "--format",
        "json",
    )
    result, wanted = json.loads(done.stdout)["checks"][0], answer(PAIRED)
    assert (done.returncode, result["only_here"], result["only_in_ref"], result["changed"]) == (
        1,
        *wanted[:3],
    )
    assert pq.read_metadata(tmp_path / "failed.parquet").num_rows == result["failed_rows"]


def test_a_late_field_of_the_other_table_is_seen(tmp_path):
    rows = [{"id": number, "pad": "x" * 100} for number in range(12_000)]
    late = [*rows[:-1], rows[-1] | {"late": 1}]
    here, copy = (
        write(tmp_path / f"{name}.jsonl", "".join(json.dumps(row) + "\n" for row in each))
        for name, each in [("here", rows), ("copy", late)]
    )
    check = {"check": "same_rows", "ref": "copy", "key": ["id"]}
    assert (
        "only copy has late" in parshall.check(here, [check], refs={"copy": copy}).checks[0].message
    )
    assert parshall.check(copy, [check], refs={"copy": copy})


def test_no_value_is_shown_without_samples():
    here, copy = (
        pa.table({"id": [4711], "v": ["secret"]}),
        pa.table({"id": [4711], "v": ["private"]}),
    )
    check = {"check": "same_rows", "ref": "copy", "key": ["id"]}
    report = parshall.check(here, [check], refs={"copy": copy}, samples=0)
    assert report.checks[0].changed == 1
    assert not any(word in str(report) + report.to_html() for word in ("4711", "secret", "private"))


def test_names_that_differ_in_case_are_two_columns():
    here, check = pa.table({"id": [1], "v": [1], "V": [1]}), {"check": "same_rows", "ref": "copy"}
    changed = {"copy": pa.table({"id": [1], "v": [5], "V": [3]})}
    report = parshall.check(here, [check | {"key": ["id"], "ignore": ["v"]}], refs=changed)
    assert report.checks[0].changed_columns == (("V", 1),)
    report = parshall.check(here, [check], refs={"copy": here.select(["id", "v"])})
    assert "only the data has V" in report.checks[0].message


def test_a_map_meets_a_json_object(tmp_path):
    scores = pa.array([[("b", 2), ("a", None)], [("a", 1)]], pa.map_(pa.string(), pa.int64()))
    lines = '{"id": 1, "scores": {"a": null, "b": 2.0}}\n{"id": 2, "scores": {"a": 2}}\n'
    refs = {"copy": write(tmp_path / "copy.jsonl", lines)}
    check = {"check": "same_rows", "ref": "copy", "key": ["id"]}
    result = parshall.check(pa.table({"id": [1, 2], "scores": scores}), [check], refs=refs).checks[
        0
    ]
    assert [sample.values[:6] for sample in result.samples] == ["id = 2"]


def test_a_history_counts_the_rows_that_were_lost(tmp_path):
    here, copy = pa.table({"id": [1, 2]}), pa.table({"id": [1, 2, 3, 4]})
    history = {"history": tmp_path / "history.db", "dataset": "orders"}
    parshall.check(here, [{"check": "same_rows", "ref": "copy"}], refs={"copy": copy}, **history)
    assert "2 of 4 rows failed" in cli("history", history["history"]).stdout


def test_postgresql_against_delta(postgres, tmp_path):
    import deltalake

    postgres.run(
        "CREATE TABLE orders AS SELECT g AS id, (g / 4.0)::numeric(12,2) AS amount, "
        "g % 2 = 0 AS paid, timestamptz '2025-01-01 00:00Z' + g * interval '1 hour' AS at, "
        "ARRAY[g, 7] AS tags FROM generate_series(1, 100) g"
    )
    copy = duckdb.sql(
        "SELECT g AS id, if(g = 9, 0, g / 4) AS amount, (g + 1) % 2 AS paid, [g, 7] AS tags, "
        "timestamp '2025-01-01' + to_hours(g) AS at FROM range(2, 103) AS t(g)"
    )
    deltalake.write_deltalake(tmp_path, pa.table(copy))
    check = {"check": "same_rows", "ref": "lake", "key": ["id"]}
    report = parshall.check(f"{postgres.url}#orders", [check], refs={"lake": tmp_path})
    result = report.checks[0]
    assert (result.only_here, result.only_in_ref, result.changed, report.scans) == (1, 2, 1, 1)
    assert result.samples[0].values == "id = 9: amount is 2.25 here and 0.0 in lake"


def test_times_of_day_and_durations(tmp_path):
    clock, took = (
        pa.array([32700, 60], pa.time32("s")),
        pa.array([1500, 36 * 10**7], pa.duration("ms")),
    )
    finer = {
        "clock": pa.array([32700 * 10**6, 60_000_001], pa.time64("us")),
        "took": pa.array([1_500_000_001, 36 * 10**13], pa.duration("ns")),
    }
    refs = {
        "text": write(tmp_path / "a.csv", "id,clock,took\n1,9:05,1.5s\n2,00:01:00.5,100:00:00\n"),
        "finer": pa.table({"id": [1, 2], **finer}),
    }
    check = {"check": "same_rows", "key": ["id"]}
    suite = [
        check | {"ref": "text"},
        check | {"ref": "text", "within": {"clock": timedelta(milliseconds=500)}},
        check | {"ref": "finer"},
        check | {"ref": "finer", "within": {"clock": "1us", "took": "1us"}},
    ]
    report = parshall.check(
        pa.table({"id": [1, 2], "clock": clock, "took": took}), suite, refs=refs
    )
    assert [dict(result.changed_columns) for result in report] == [
        {"clock": 1},
        {},
        {"clock": 1, "took": 1},
        {},
    ]
    assert [result.status for result in report] == ["failed", "passed"] * 2
