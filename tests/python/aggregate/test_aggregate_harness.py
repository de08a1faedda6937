"""Every aggregator, through every partitioning, batch size and spill setting, beside DuckDB."""

import math
import random
from datetime import date, timedelta
from decimal import Decimal
from functools import cache
from itertools import product

import duckdb
import pyarrow as pa
import pytest

import parshall
from aggregators import BatchMean, ExactSum, Mean, Words
from helpers import ROOT

# Ours, and DuckDB's where that is spelt otherwise. The sketches are exact at this size.
CALLS = {
    "count(*)": None,
    "count(s)": None,
    "count_if(b)": "count(CASE WHEN b THEN 1 END)",
    **{f"{f}({c})": None for f in ("min", "max") for c in ("i", "d", "m", "s", "b", "day")},
    **{f"sum({c})": None for c in "idm"},
    **{f"{f}({c})": None for f in ("avg", "mean") for c in "id"},
    "avg(m)": None,
    **{f"{f}(d)": None for f in ("variance", "var_samp", "var_pop")},
    **{f"{f}(i)": None for f in ("stddev", "stddev_samp", "stddev_pop")},
    "corr(i, d)": "nullif(corr(i, d), 'NaN')",
    "median(d)": None,
    "percentile(i, 0.3)": "quantile_cont(i, 0.3)",
    "mode(b)": "CASE WHEN count(b) > 0 THEN 2 * count_if(b) > count(b) END",
    "kurtosis(d)": "CASE WHEN var_pop(d) > 0 THEN kurtosis_pop(d) END",
    "skewness(d)": "CASE WHEN count(d) = 2 THEN 0.0 WHEN var_pop(d) > 0 THEN "
    "skewness(d) * (count(d) - 2) / sqrt(count(d) * (count(d) - 1)) END",
    "approx_count_distinct(s)": "count(DISTINCT s)",
    "approx_percentile(d, 0.5)": "quantile_disc(d, 0.5)",
    "percentile_approx(i, 0.25)": "quantile_disc(i, 0.25)",
    "python_mean(d)": "avg(d)",
    "batch_mean(i)": "avg(i)",
    "cpp_mean(d)": "avg(d)",
    "exact_sum(m)": "sum(m)",
    "words(s).sorted": "coalesce(list_sort(list(DISTINCT s) FILTER (WHERE s IS NOT NULL)), [])",
}
MODIFIED = {
    f"{ours}({distinct}{column}){where}": f"{theirs}({distinct}{column}){where}"
    for ours, theirs, column in [
        ("count", "count", "s"),
        ("sum", "sum", "i"),
        ("max", "max", "day"),
        ("python_mean", "avg", "i"),
        ("batch_mean", "avg", "d"),
        ("cpp_mean", "avg", "i"),
    ]
    for distinct, where in [
        ("DISTINCT ", ""),
        ("", " FILTER (WHERE b)"),
        ("DISTINCT ", " FILTER (WHERE b)"),
    ]
}
KEYS = {
    "none": [],
    "integer": ["many"],
    "text": ["s"],
    "dictionary": ["tag"],
    "double": ["odd"],
    "several": ["b", "many % 3", "tag", "odd", "m > 0"],
    "struct": ["pair"],
}


@cache
def generated():
    chance = random.Random(7)

    def column(draw, of):
        return pa.array([None if chance.random() < 0.1 else draw() for _ in range(700)], of)

    odd = [0.0, -0.0, math.nan, -math.nan, math.inf, 1.5]
    pair = pa.struct([("x", pa.int8()), ("y", pa.struct([("z", pa.string())]))])
    return pa.table(
        {
            "many": column(lambda: chance.randrange(-60, 60) << 40, pa.int64()),
            "tag": column(lambda: chance.choice(["", "a", "é"]), pa.string()).dictionary_encode(),
            "odd": column(lambda: chance.choice(odd), pa.float64()),
            "pair": column(
                lambda: (chance.choice([1, None]), chance.choice([None, (None,), ("z",)])), pair
            ),
            "i": column(lambda: chance.randrange(-20, 20), pa.int32()),
            "d": column(lambda: 1000 + chance.randrange(300) / 7, pa.float64()),
            "m": column(lambda: Decimal(chance.randrange(-9999, 9999)) / 100, pa.decimal128(9, 2)),
            "s": column(lambda: "w" * chance.randrange(20), pa.string()),
            "b": column(lambda: chance.random() < 0.5, pa.bool_()),
            "day": column(lambda: date(2020, 1, 1) + timedelta(chance.randrange(99)), pa.date32()),
        }
    )


def query(keys, calls):
    columns = ", ".join(f"{text} AS c{i}" for i, text in enumerate([*keys, *calls]))
    return f"SELECT {columns} FROM t" + (f" GROUP BY {', '.join(keys)}" if keys else "")


def by_key(table, keys):
    rows = [list(row.values()) for row in table.to_pylist()]
    groups = {repr(row[:keys]).replace("-0.0", "0.0"): row[keys:] for row in rows}
    assert len(groups) == len(rows)
    return groups


@cache
def expected(name, calls):
    connection = duckdb.connect()
    connection.register("t", generated())
    return by_key(pa.table(connection.sql(query(KEYS[name], calls))), len(KEYS[name]))


def same(ours, theirs):
    if isinstance(theirs, float) and ours is not None:
        digits = 1e-6 if isinstance(ours, Decimal) else 1e-9
        return math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=digits)
    return ours == theirs


def test_the_harness_has_every_built_in():
    session = parshall.Session()
    source = (ROOT / "src/parshall/aggregate/functions/registry.cc").read_text()
    names = {line.split('"')[1] for line in source.splitlines() if line.lstrip().startswith('{"')}
    assert len(names) > 15
    assert names <= {call.split("(")[0] for call in CALLS}
    assert session.from_arrow(generated()).count() == 700


@pytest.mark.parametrize("name", KEYS)
@pytest.mark.parametrize(
    ("partitions", "batch_rows", "spill"), list(product([None, 1, 5], [97, 700], [False, True]))
)
def test_agrees_with_duckdb(name, partitions, batch_rows, spill, tmp_path):
    calls = CALLS | MODIFIED
    # Without a folder to spill to, a run that spills fails, and so shows that it does.
    folder = tmp_path / "spill"
    session = parshall.Session(
        threads=3,
        memory_limit=50_000 if spill else None,
        max_attempts=2 if partitions == 5 and batch_rows == 97 else 1,
        spill_directory=folder,
    )
    plugin = ROOT / "build/dev/examples/libmean_plugin.so"
    session.udf.register("cpp_mean", parshall.load_udaf(plugin, "mean"))
    for called, aggregator in [
        ("python_mean", Mean()),
        ("batch_mean", BatchMean()),
        ("exact_sum", ExactSum()),
        ("words", Words()),
    ]:
        session.udf.register(called, parshall.udaf(aggregator))

    def run():
        table = pa.Table.from_batches(generated().to_batches(batch_rows))
        data = table.to_reader() if partitions is None else table
        session.from_arrow(data, partitions).createOrReplaceTempView("t")
        return by_key(session.sql(query(KEYS[name], calls)).toArrow(), len(KEYS[name]))

    if spill:
        with pytest.raises(parshall.Error, match="spill file"):
            run()
        folder.mkdir()
    ours = run()
    theirs = expected(name, tuple(theirs or ours for ours, theirs in calls.items()))
    assert ours.keys() == theirs.keys()
    for key in theirs:
        results = zip(calls, ours[key], theirs[key], strict=True)
        assert [result for result in results if not same(*result[1:])] == [], key
    assert not spill or list(folder.iterdir()) == []
