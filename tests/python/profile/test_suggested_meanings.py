"""What `suggest` makes of a column's name and values together."""

import json
import subprocess
import sys
import uuid

import numpy as np
import pyarrow as pa
import pytest
from ruamel.yaml import YAML

import parshall
from helpers import ROOT, write

FRACTIONS = np.linspace(0.01, 0.9, 100)
CLOCK = [100 * hour + minute for hour in range(5, 23) for minute in (0, 17, 45)]


def suggested(data):
    text = parshall.suggest(data)
    assert "Left out" not in text
    assert parshall.check(data, text).status == "passed"
    return YAML(typ="safe", pure=True).load(text)


def status(earlier, later):
    return parshall.check(later, suggested(earlier)).status


@pytest.mark.parametrize(
    ("name", "values", "passes", "warns", "fails"),
    [
        ("month", [1], [12], [], [0, 13]),
        ("birthMonth", [0, 3], [11], [], [12]),
        ("day", [3, 4], [31], [], [32]),
        ("Day of Week", [1, 2], [0, 7], [], [8]),
        ("weekday", [0, 2], [6], [], [7]),
        ("day_of_year", [1, 2], [366], [], [367]),
        ("hour_of_day", [5], [0, 23], [], [24]),
        ("minute", [0, 30], [59], [], [60]),
        ("minute", [0, 90], [130], [9000], []),
        ("calls_per_hour", [1, 20], [35], [900], []),
        ("year", [2013], [2014], [13, 20130], []),
        ("dep_time", CLOCK, [1, 2400], [], [1275, 2500]),
        ("wait_time", range(0, 2000, 50), [1275, 2500], [], []),
        ("wait_time", [*CLOCK * 30, *range(100, 160), 1275], [1280], [], []),
        ("order_date", [20240131, 20240201], [20991231], [], [20240231]),
        ("created_at", [1_700_000_000], [9_700_000_000], [-1], []),
        ("lat", 40 + FRACTIONS, [-89.5], [], [91.0]),
        ("pickup_longitude", -74 + FRACTIONS, [179.0], [], [-181.0]),
        ("lat", 400 * FRACTIONS, [500.0], [], []),
        ("lat_ms", 80 * FRACTIONS, [120.0], [], []),
        ("market_share", FRACTIONS / 9, [1.0], [], [1.1]),
        ("fx_rate", FRACTIONS, [1.0], [1.1], []),
        ("rain", FRACTIONS, [1.5], [-1.0], []),
        ("Done (%)", 30 * FRACTIONS, [100.0], [], [101.0]),
        ("pct_change", 90 * FRACTIONS, [-5.0, 130.0], [], []),
        ("is_open", [0], [1], [], [2]),
        ("temp", 60 + 30 * FRACTIONS, [-10.0], [999.0], []),
        ("pressure", 990 + 40 * FRACTIONS, [900.0], [0.0, 1900.0], []),
        ("price", 50 * FRACTIONS, [80.0], [5000.0], [-1.0]),
        ("month", ["May"], ["June", "Jun"], [], ["Mai"]),
        ("weekday", ["MON", "TUE"], ["SUN"], [], ["Sunday"]),
        ("quarter", ["Q1"], ["Q2"], [], []),
        ("run_status", ["ok", "bad"], [], [], ["lost"]),
        ("carrier", [a + b for a in "ABCD" for b in "WXYZ"], [], ["OO"], []),
        ("ref", [str(uuid.UUID(int=7**n)) for n in range(20, 40)], [], [], ["7"]),
        ("page", [f"https://example.org/{n}" for n in range(20)], [], [], ["example"]),
        ("peer", [f"10.0.0.{n}" for n in range(20)], ["192.0.2.1"], ["10.0.0.256"], []),
        ("body", [json.dumps({"n": "x" * 30 * n}) for n in range(20)], ["[]"], [], ["{n: 1}"]),
        ("host", [f"h{n}.example.org" for n in range(20)], ["localhost"], [], ["a b"]),
        ("file", [f"h{n}.txt" for n in range(20)], ["a_b.c"], [], []),
        ("email", ["!", "~", *(f"u{n}@example.org" for n in range(99))], [], ["nobody"], []),
    ],
)
def test_names_and_values_decide_together(name, values, passes, warns, fails):
    rows = list(values) * (2 + 100 // len(values))
    suite = suggested(pa.table({name: rows}))
    suite["checks"] = [check for check in suite["checks"] if check["check"] != "row_count"]
    for wanted, cells in {"passed": passes, "warned": warns, "failed": fails}.items():
        for cell in cells:
            assert parshall.check(pa.table({name: [cell]}), suite).status == wanted, cell


def test_whole_numbers_must_stay_whole_unless_they_may_be_chance(tmp_path):
    lines = "".join(f"{n % 7},0,{5 + n % 3}\n" for n in range(99))
    checks = suggested(write(tmp_path / "a.csv", "seats,rain,price\n" + lines))["checks"]
    assert [check["type"] for check in checks if "type" in check] == ["bigint", "double", "double"]


@pytest.mark.parametrize(
    ("text", "settings", "source"),
    [
        ("n,s\n1,a\nNA,b\n-,c\n2,None\n", {}, {"null_values": ["-", "NA"]}),
        ("n,town\n1,Oslo\n2,NULL\n", {}, {"null_values": ["NULL"]}),
        ("n,damage\n1,None\n2,Minor\n", {}, None),
        ("n,country\n1,NA\nNA,DE\n2,FR\n", {}, None),
        ("n;s\n1,5;a\nNA;b\n", {"decimal": ","}, {"decimal": ",", "null_values": ["NA"]}),
        ("n,s\n1,a\n2,a\nNA,?\n", {"null_values": ["?"]}, {"null_values": ["?"]}),
        (
            "n,s\n" + ",a\n".join([*map(str, range(5000)), "N/A", ""]),
            {},
            {"null_values": ["N/A"]},
        ),
    ],
    ids=range(7),
)
def test_the_source_block(tmp_path, text, settings, source):
    path = write(tmp_path / "a.csv", text)
    suite = suggested(parshall.source(path, **settings))
    assert (suite.get("source"), parshall.check(path, suite).status) == (source, "passed")


def test_a_measurement_may_have_a_few_nulls_where_others_have():
    def table(nulls, others):
        return pa.table({"a": [None] * nulls + [1.5] * 500, "b": [2.5] * (499 + nulls) + others})

    assert [status(table(0, [None]), table(nulls, [None])) for nulls in (1, 50)] == [
        "passed",
        "failed",
    ]
    assert status(table(0, [2.5]), table(1, [2.5])) == "failed"


@pytest.mark.parametrize("as_json", [False, True])
def test_elements_are_checked(tmp_path, as_json):
    def baskets(name, **spoilt):
        item = {"price": 2.5, "unit": "kg", "stops": [{"hour": 5}], "note": None}
        rows = [{"items": [item | {"price": n + 0.5}, item]} for n in range(50)]
        rows += [{"items": []}, {"items": [item, item | spoilt]}]
        if as_json:
            return write(tmp_path / name, "".join(json.dumps(row) + "\n" for row in rows))
        return pa.Table.from_pylist(rows)

    suite = suggested(baskets("a.jsonl"))
    report = parshall.check(baskets("b.jsonl", price=-1.0, unit=None, stops=[{"hour": 25}]), suite)
    assert {":".join(result.id.split(":")[:2]) for result in report if not result} == {
        "between:items[].price",
        "not_null:items[].unit",
        "between:items[].stops[].hour",
    }


@pytest.mark.release
def test_a_months_suite_passes_the_next_month_of_real_flights_and_weather():
    script = ROOT / "benchmarks" / "suggestions.py"
    printed = subprocess.check_output([sys.executable, script], text=True)
    assert "a real fault: between:wind_speed" in printed
