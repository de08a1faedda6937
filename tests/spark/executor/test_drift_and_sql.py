"""Refs that are DataFrames or profiles, and queries that Spark runs."""

from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import parshall
from parshall.spark.compat._tables import from_arrow

HERE = pa.table({"x": range(25, 125), "g": [0, 1] * 50})
THERE = pa.table({"x": [float(x) for x in range(100)], "g": [0, 1] * 50})
DRIFTS = [
    {"check": "drift", "column": "x", "max": 0.1, **keys}
    for keys in ({"ref": "frame"}, {"ref": "frame", "by": ["g"]}, {"ref": "profile"})
]


@pytest.mark.parametrize("form", ["kept files", pytest.param("frame", marks=pytest.mark.release)])
def test_drift_from_a_frame_and_a_profile(spark, form, tmp_path):
    pq.write_table(HERE, path := tmp_path / "a.parquet")
    refs = {"frame": THERE, "profile": parshall.profile(THERE)}
    options = {"state": tmp_path / "state"} if form == "kept files" else {}
    embedded = parshall.check(path, DRIFTS, refs=refs, **options)
    assert [result.value for result in embedded.checks] == [0.25, 0.26, 0.25]
    refs["frame"] = from_arrow(spark, THERE)
    data = path if options else from_arrow(spark, HERE)
    suite = [*DRIFTS, *[{"check": "foreign_key", "column": "x", "ref": "frame"}] * (not options)]
    ours = parshall.check(data, suite, spark=spark, refs=refs, **options)
    assert (ours.checks[:3], ours.scans) == (embedded.checks, 0 if options else 1)


def test_a_query_leaves_the_sessions_views_and_caches_alone(spark):
    frame = from_arrow(spark, HERE).cache()
    spark.range(7).createOrReplaceTempView("data")
    try:
        views = spark.sql("SHOW VIEWS").collect()
        queries = [
            "WITH c AS (SELECT x FROM data) SELECT count(*) + length('{}') FROM c JOIN r USING (x)",
            "DROP VIEW data",
            "SELECT max(nope) FROM data",
        ]
        suite = [{"check": "sql", "query": q, "min": 0, "where": "g = :g"} for q in queries]
        refs = {"r": from_arrow(spark, THERE)}
        joined, command, typo = parshall.check(frame, suite, refs=refs, params={"g": 1}).checks
        assert joined.value == 39, joined.message
        assert "must be one SELECT" in command.message
        assert "`nope`" in typo.message
        assert spark.sql("SHOW VIEWS").collect() == views
        assert spark.table("data").columns == ["id"]
        assert frame.storageLevel.useMemory
    finally:
        spark.catalog.dropTempView("data")
        frame.unpersist()


@pytest.mark.parametrize("_", ["plain", pytest.param("delta", marks=pytest.mark.delta)])
def test_parameters_stay_values(spark, _):
    text = "é'); \\' \"${env:HOME}\" -- :n"
    moment = datetime(2024, 3, 10, 2, 30, 0, 7, tzinfo=timezone.utc)
    params = {"s": text, "e": "", "n": -3, "f": 1e22, "m": Decimal("1.10"), "b": True, "z": None}
    params |= {"d": date(2024, 2, 29), "t": moment, "p": timedelta(minutes=90), "k": 2}
    truths = [
        "s = :s AND :e = '' AND :b AND :z IS NULL",
        "5-:n = 8 AND :f = 1e22 AND :m * 3 = 3.3",
        "date_add(:d, 1) = DATE '2024-03-01'",
        "unix_micros(:t + :p) = 1710043200000007",
        "(SELECT count(*) FROM (SELECT * FROM range(9) LIMIT :k)) = 2",
        "length('\\' :n') + length(\":n\") + length(r'\\') = :k + 5",
        "/* ' /* :n */ ' */ :k = -- it's :n\n :k",
        "CAST(named_struct('a', 1) AS struct<a:int>).a = :k - 1",
    ]
    queries = [f"SELECT count_if({truth}) FROM data" for truth in [*truths, "s = :unknown"]]
    suite = [{"check": "sql", "query": query, "min": 0} for query in queries]
    frame = from_arrow(spark, pa.table({"s": [text]}))
    *known, unknown = parshall.check(frame, suite, params=params).checks
    assert [result.message for result in known if result.value != 1] == []
    assert (unknown.status, "unknown" in unknown.message) == ("error", True)


@pytest.mark.release
def test_a_text_file_as_the_ref_of_a_query(spark, tmp_path):
    (file := tmp_path / "r.csv").write_text("n,t,bad\n1,9:05,1\n2,10:00,2\n3,8:00,n/k\n")
    queries = [
        "SELECT max_by(n, t) FROM (SELECT * FROM r)",
        "SELECT count(*) FROM (SELECT DISTINCT * FROM r)",
        "SELECT max(bad) FROM r",
    ]
    suite = [{"check": "sql", "query": query, "min": 0} for query in queries]
    late, whole, named = parshall.check(from_arrow(spark, HERE), suite, refs={"r": file}).checks
    assert late.value == 2, late.message
    assert "the cells of 'bad'" in whole.message
    assert "line 4" in named.message


@pytest.mark.release
@pytest.mark.parametrize(
    "keys",
    [
        {"query": "SELECT max(raise_error(s)) FROM data"},
        {"query": "SELECT count(*) FROM data", "where": "CAST(s AS INT) > 0"},
    ],
)
def test_without_samples_no_error_shows_a_cell(spark, keys):
    frame, suite = (
        from_arrow(spark, pa.table({"s": ["secret"]})),
        [{"check": "sql", "min": 0, **keys}],
    )
    shown, hidden = (parshall.check(frame, suite, samples=n).checks[0] for n in (3, 0))
    assert ("secret" in shown.message, "secret" in hidden.message) == (True, False), shown
    assert hidden.status == "error"
