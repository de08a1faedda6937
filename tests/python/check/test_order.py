"""The order checks and the exact statistics beside DuckDB, in memory and spilled."""

from decimal import Decimal

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

import parshall
from helpers import Measured

ROWS = 60_000
LIMITS = [None, "1MB"]
FORMS = {
    "int": lambda n: n,
    "real": lambda n: pc.divide(n, 8.0),
    "wide": lambda n: pc.multiply(n.cast(pa.decimal128(19, 0)), pa.scalar(Decimal(10**17))),
    "text": lambda n: pc.binary_join_element_wise("a long shared start ", n.cast(pa.string()), ""),
    "nanos": lambda n: n.cast(pa.timestamp("ns")),
}

FALLING = """WITH rows AS (SELECT * FROM data WHERE a IS NOT NULL AND b IS NOT NULL),
    places AS (SELECT k, a, lag(max(b)) OVER (PARTITION BY k ORDER BY a) AS before
        FROM rows GROUP BY k, a)
    SELECT id FROM (SELECT *, count(*) OVER (PARTITION BY k, a, b) AS alike FROM rows) AS r
    JOIN places AS p ON r.k IS NOT DISTINCT FROM p.k AND r.a = p.a WHERE {} ORDER BY id"""
OVERLAPPING = """WITH rows AS (SELECT * FROM data WHERE a IS NOT NULL AND (a < b OR b IS NULL))
    SELECT id FROM data WHERE b < a UNION SELECT x.id FROM rows AS x JOIN rows AS y
    ON x.id <> y.id AND x.k IS NOT DISTINCT FROM y.k AND x.a <= y.a AND y.a < coalesce(x.b, {top})
    UNION SELECT y.id FROM rows AS x JOIN rows AS y
    ON x.id <> y.id AND x.k IS NOT DISTINCT FROM y.k AND x.a <= y.a AND y.a < coalesce(x.b, {top})
    ORDER BY 1"""


def table_of(keys, rows=ROWS, form="int"):
    """Half of the rows have one key, so that it alone is past a small limit."""
    random = np.random.default_rng(keys)

    def with_nulls(values, share):
        return pa.array(values, mask=random.random(rows) < share)

    a = random.integers(-3 * rows, 3 * rows, rows)
    k = random.integers(keys, size=rows) * random.integers(2, size=rows)
    columns = {
        "id": np.arange(rows),
        "k": with_nulls(k, 0.01 * (keys > 1)).cast(pa.string()),
        "a": FORMS[form](with_nulls(a, 0.01)),
        "b": FORMS[form](with_nulls(a + random.integers(-1, 5, rows), 0.01 * (a > 2.99 * rows))),
    }
    return pa.table(columns)


def answer(query, data):
    connection = duckdb.connect()
    connection.register("data", data)
    return connection.execute(query).fetchall()


def failed_ids(data, check, limit):
    parts = parshall.split(data, [check], memory_limit=limit)
    assert parts.report.checks[0].failed_rows == parts.failed.num_rows
    return [(number,) for number in sorted(parts.failed["id"].to_pylist())]


@pytest.mark.parametrize("limit", LIMITS)
@pytest.mark.parametrize(
    ("form", "keys", "strict"),
    [
        ("int", 1, False),
        ("real", 9, True),
        ("wide", 1, True),
        ("text", 9, False),
        ("nanos", 900, True),
    ],
)
def test_the_rows_that_fall(form, keys, strict, limit):
    data = table_of(keys, form=form)
    check = {"check": "increasing", "column": "b", "order_by": ["a"], "strict": strict}
    wanted = answer(FALLING.format("b <= before OR alike > 1" if strict else "b < before"), data)
    assert 100 < len(wanted) < ROWS / 2
    assert failed_ids(data, check | ({"per": ["k"]} if keys > 1 else {}), limit) == wanted


@pytest.mark.parametrize("limit", [None, "100KB"])
@pytest.mark.parametrize(("form", "top"), [("int", "1e9"), ("text", "'z'")])
def test_the_ranges_that_overlap(form, top, limit):
    data = table_of(5, rows=6000, form=form)
    check = {"check": "no_overlap", "start": "a", "end": "b", "per": ["k"]}
    wanted = answer(OVERLAPPING.format(top=top), data)
    assert 100 < len(wanted) < 5900
    assert failed_ids(data, check, limit) == wanted


@pytest.mark.parametrize("limit", LIMITS)
@pytest.mark.parametrize("step", [1, 7])
def test_the_steps_that_are_missing(step, limit):
    data = table_of(300)
    check = {"check": "no_gaps", "column": "a", "step": step}
    whole, each = parshall.check(data, [check, check | {"by": "k"}], memory_limit=limit).checks
    missing = (
        f"max(floor(a / {step})) - min(floor(a / {step})) + 1 - count(DISTINCT floor(a / {step}))"
    )
    assert [(whole.value,)] == answer(f"SELECT {missing} FROM data", data)
    in_groups = f"SELECT sum(n), count_if(n > 0) FROM (SELECT {missing} AS n FROM data GROUP BY k)"
    assert [(each.value, each.failed_groups)] == answer(in_groups, data)


STATISTICS = {
    "median(a)": "median(a)",
    "percentile(a, 0.999)": "quantile_cont(a, 0.999)",
    "percentile(b, 0.1)": "quantile_cont(b, 0.1)",
}


@pytest.mark.parametrize("limit", LIMITS)
def test_percentiles(limit):
    data = table_of(40, form="real")
    report = parshall.check(
        data, [Measured(expr, id=expr) for expr in STATISTICS], memory_limit=limit
    )
    (wanted,) = answer(f"SELECT {', '.join(STATISTICS.values())} FROM data", data)
    assert [result.value for result in report] == pytest.approx(wanted, rel=1e-12)
    check = {"check": "metric", "expr": "median(a) - avg(b)", "min": 0, "by": ["k"]}
    below = "SELECT count(*) FROM (SELECT 1 FROM data GROUP BY k HAVING median(a) < avg(b))"
    result = parshall.check(data, [check], memory_limit=limit).checks[0]
    assert [(result.failed_groups,)] == answer(below, data)


@pytest.mark.parametrize("limit", LIMITS)
@pytest.mark.parametrize("form", ["int", "text"])
def test_the_mode_is_the_least_of_the_most_frequent(form, limit):
    data = table_of(1, form=form)
    most = "SELECT a FROM data WHERE a IS NOT NULL GROUP BY a ORDER BY count(*) DESC, a LIMIT 1"
    result = parshall.check(data, [Measured("mode(a)")], memory_limit=limit).checks[0]
    assert [(result.value,)] == answer(most, data)


def test_a_frame_has_the_same_statistics():
    data = table_of(5, form="real")
    session = parshall.Session()
    session.from_arrow(data).createOrReplaceTempView("data")
    ours = session.sql(
        f"SELECT k, {', '.join(STATISTICS)}, mode(floor(a / 999)) FROM data GROUP BY k"
    )
    wanted = answer(f"SELECT k, {', '.join(STATISTICS.values())} FROM data GROUP BY k", data)
    found = {row[0]: tuple(row[1:]) for row in ours.collect()}
    for key, *values in wanted:
        where = "k IS NULL" if key is None else f"k = '{key}'"
        mode = parshall.check(data, [Measured("mode(floor(a / 999))", where=where)]).checks[0].value
        assert found[key] == pytest.approx((*values, mode), rel=1e-12)


def test_sorting_past_the_limit_needs_a_spill_file(tmp_path):
    check = {"check": "increasing", "column": "b", "order_by": ["a"]}
    with pytest.raises(parshall.Error, match="spill file"):
        parshall.check(table_of(1), [check], memory_limit="1MB", spill_directory=tmp_path / "no")


def test_a_missing_day_is_found_from_kept_state(tmp_path):
    suite = [{"check": "no_gaps", "column": "day", "step": "1d"}]
    for day in ("2025-01-01", "2025-01-02", "2025-01-05"):
        table = pa.table({"day": pa.array([day] * 3).cast(pa.date32())})
        report = parshall.check(table, suite, state=tmp_path / "named", partition=day, scope="all")
        (tmp_path / "files").mkdir(exist_ok=True)
        pq.write_table(table, tmp_path / "files" / f"{day}.parquet")
    assert report.checks[0].samples[0].values == "2025-01-03 to 2025-01-04 (2 steps)"
    runs = [parshall.check(tmp_path / "files", suite, state=tmp_path / "kept") for _ in range(2)]
    assert [(run.checks[0].value, run.scans) for run in runs] == [(2, 1), (2, 0)]


@pytest.mark.parametrize(("nanos", "failed"), [(0, 0), (-1, 2)])
def test_nanoseconds_meet_an_end_that_they_cannot_hold(nanos, failed):
    start = pa.array([0, 10**9 + nanos], pa.timestamp("ns"))
    end = pa.array([1, 253402214400], pa.timestamp("s"))
    check = {"check": "no_overlap", "start": "start", "end": "end"}
    report = parshall.check(pa.table({"start": start, "end": end}), [check])
    assert report.checks[0].failed_rows == failed
