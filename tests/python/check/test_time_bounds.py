"""Times of day and durations from Python, and in the types that Spark cannot read from Parquet."""

import random
from datetime import datetime, time, timedelta, timezone

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import parshall
from cases import read_cases
from helpers import counts, one

TYPED_CASES = """
durations meet spans:
  table:
    ms: ["duration[ms]", [5400000, 5400001, -1, null]]
    ns: ["duration[ns]", [7200000000000, 7200000000001, 0]]
  no_csv: a duration is written as a bare number
  checks:
    - {check: between, column: ms, max: 90 minutes, gives: [3, 1, 1]}
    - {check: between, column: ms, min: 0s, max: 1.5h, gives: [3, 2, 1]}
    - {check: between, column: ms, min: -1ms, below: 1h 30m 1ms, gives: [3, 1, 1]}
    - {check: between, column: ms, max: "01:30:00", gives: [3, 1, 1]}
    - {check: between, column: ms, max: 2h, gives: [3, 0, 1]}
    - {check: between, column: ns, above: 0s, max: 2h, gives: [3, 2, 1]}
    - {check: between, column: ms, max: 90, gives: {error: give them a unit}}
    - {check: metric, expr: max(ms), max: 90m, gives: failed}
    - {check: metric, expr: max(ms), max: 90, gives: {error: need a unit}}
times of day meet bounds on the clock, in any unit:
  table:
    s: ["time32[s]", [32399, 32400, 63000, 63001, null]]
    ns: ["time64[ns]", [32399999999999, 32400000000000, 63000000000000, 63000000000001]]
    g: [int8, [1, 1, 2, 2, 2]]
  each: {check: between}
  checks:
    - {column: s, min: "09:00", max: "17:30:00", gives: [4, 2, 1]}
    - {column: ns, min: "09:00", max: "17:30:00", gives: [4, 2, 1]}
    - {column: ns, above: "9:00", below: "5:30 PM", gives: [4, 4, 1]}
    - {column: ns, max: "17:30:00.000000001", gives: [4, 0, 1]}
    - {column: s, min: "00:00", below: "24:00", gives: [4, 0, 1]}
    - {column: s, max: "17:30", by: g, gives: {failed_groups: 1, failed_rows: 1}}
    - {check: metric, expr: max(s), max: "17:31", gives: {status: passed, says: "is 17:30:01,"}}
    - {check: metric, expr: min(ns), min: "09:00", by: g, gives: {failed_groups: 1}}
"""


@pytest.mark.parametrize("case", read_cases(TYPED_CASES, "times").values())
def test_columns_of_times_of_day_and_of_durations(case, tmp_path):
    for form in case.forms:
        case.play(case.data(form, tmp_path), tmp_path)


def test_times_of_day_in_a_metric_and_beside_a_number():
    table = pa.table({"t": [time(9), time(17, 30)]})
    assert one(table, check="metric", expr="max(t) - min(t)", max="8h").value == timedelta(
        hours=8.5
    )
    assert "in quotes" in one(table, check="between", column="t", max=1050).message


@pytest.mark.parametrize(
    ("given", "text"),
    [
        (timedelta(hours=1.5), "90m"),
        (timedelta(days=14), "2w"),
        (timedelta(0), "0s"),
        (timedelta(seconds=-1.5), "-1500ms"),
        (pd.Timedelta(-1500), "-1500ns"),
        (np.timedelta64(1500, "ns"), "1.5us"),
        (np.timedelta64(2, "h"), "120 minutes"),
        (pa.scalar(7, pa.duration("s")), "7s"),
        (time(17, 30), "5:30 PM"),
    ],
)
def test_a_python_value_is_the_bound_that_its_text_is(given, text):
    table = pa.table({"x": pa.array([1], pa.duration("s"))})
    a, b = (one(table, check="between", column="x", max=bound) for bound in (given, text))
    assert (a.id, counts(a)) == (b.id, counts(b))


def test_parameters_and_spans_take_python_values():
    now = datetime(2025, 1, 1, 12, tzinfo=timezone.utc)
    table = pa.table(
        {"t": [time(9), time(18)], "at": [now - timedelta(minutes=m) for m in (91, 99)]}
    )
    suite = [
        {"check": "between", "column": "t", "max": ":closes"},
        {"check": "metric", "expr": "max(now() - at)", "max": ":age"},
        {"check": "freshness", "column": "at", "max_age": ":age"},
        {"check": "freshness", "column": "at", "max_age": timedelta(minutes=90, microseconds=1)},
    ]
    params = {"closes": time(18), "age": timedelta(minutes=91)}
    for declared in {}, {"params": {"closes": "time", "age": "interval"}}:
        report = parshall.check(table, {"checks": suite, **declared}, params=params, now=now)
        assert [result.status for result in report] == ["passed", "failed", "passed", "failed"]
        assert report.checks[1].value == timedelta(minutes=99)
    with pytest.raises(parshall.Error, match="max must be"):
        one(table, check="between", column="t", max=time(9, tzinfo=timezone.utc))


def test_duckdbs_intervals_have_a_length_unless_they_have_months():
    spans = duckdb.sql(
        "SELECT n, s::INTERVAL AS x FROM "
        "(VALUES (1, '1 day -23 hours'), (2, '25 hours'), (3, NULL), (4, '1 month')) t(n, s)"
    )
    assert counts(one(spans, check="between", column="x", max="1d", where="n < 4")) == (2, 1, 1)
    longest = one(spans, check="metric", expr="max(x)", max="1d", where="n < 4")
    assert (longest.status, longest.value) == ("failed", timedelta(hours=25))
    assert "no fixed length" in one(spans, check="between", column="x", max="1d").message


def test_a_sample_shows_the_time_or_the_interval():
    table = pa.table(
        {
            "t": pa.array([None, 10**9 + 5], pa.time64("ns")).dictionary_encode(),
            "each": [[], [time(10), time(8, 30)]],
            "x": pa.array([None, (0, -1, 10**9)], pa.month_day_nano_interval()),
        }
    )
    results = [one(table, check="between", column=name, min="9h") for name in ("t", "each[]", "x")]
    shown = [result.samples[0].values for result in results]
    assert shown == ["00:00:01.000000005", "each[1] = 08:30:00", "-0 23:59:59"]


def test_every_layout_and_spelling_gives_the_count_that_python_does(tmp_path):
    rng = random.Random(3)
    spans = sorted(timedelta(milliseconds=rng.randrange(-(10**8), 10**8)) for _ in range(300))
    times = [(datetime(2000, 1, 2) + span).time() for span in spans]
    millis = pa.array(times, pa.time32("ms"))
    columns = {
        "span_ms": pa.array(spans, pa.duration("ms")),
        "span_ns": pa.array(spans, pa.duration("ns")),
        "span_python": [str(span) for span in spans],
        "span_pandas": [str(pd.Timedelta(span)) for span in spans],
        "span_iso": [pd.Timedelta(span).isoformat() for span in spans],
        "time_ms": millis,
        "time_codes": millis.dictionary_encode(),
        "time_text": [str(each) for each in times],
        "time_short": [each.strftime("%I:%M:%S.%f %p").lstrip("0") for each in times],
    }
    table = pa.table(columns).slice(7)
    pq.write_table(table, tmp_path / "a.parquet", row_group_size=20)
    suite, expected = [], []
    for name in columns:
        values = (spans if name.startswith("span") else times)[7:]
        for _ in range(4):
            low, high = sorted(rng.sample(values, 2))
            suite.append({"check": "between", "column": name, "min": low, "below": high})
            expected.append(sum(not low <= value < high for value in values))
    for data in table, tmp_path / "a.parquet":
        assert [result.failed_rows for result in parshall.check(data, suite)] == expected
