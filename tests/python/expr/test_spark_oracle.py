"""An expression means what it means in Spark SQL, with ANSI on and the session in UTC."""

import itertools
import math
import random
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest

from helpers import ROOT, measure, values

RAISES = "raises"
NAN, INF = float("nan"), float("inf")


def parsed(texts, kind):
    return pa.array(texts, pa.string()).cast(kind)


# fmt: off
TABLE = pa.table({
    "row": range(9),
    "b": [True, False, None, True, False, True, False, True, None],
    "t": pa.array([0, 2, None, -3, 127, -128, 1, 5, -1], pa.int8()),
    "i": pa.array([0, 7, None, -3, 2**31 - 1, -(2**31), 15, 25, 1], pa.int32()),
    "l": [1, 7, None, -10, 2**63 - 1, -(2**63), 0, 2**53 + 1, 1700000000],
    "f": pa.array([0.1, -0.0, None, 2.5, NAN, -INF, 1e10, 16777216, -1.25], pa.float32()),
    "d": [0.1, -0.0, None, -2.5, NAN, INF, 2.675, 1e19, 0.00001234],
    "m": parsed(["1.5", "0", None, "-2.25", "999.99", "-999.99", "0.05", "15", "1.01"],
                pa.decimal128(5, 2)),
    "w": parsed(["0.5", "3", None, "-0.0000000001", "9" * 28 + ".9999999999", "-" + "9" * 20,
                 "0", "123456789.123456789", "7"], pa.decimal128(38, 10)),
    "s": ["héllo wörld", "", None, "  pad  ", "abc\n", "100%_x", "Hello", "a.b l", "😀l"],
    "p": ["l", "", "x", None, "ß", "ΟΔΟΣ İ", "He", ".", "😀"],
    "n": ["12", " -7 ", None, "1.5", "1e3", "NaN", "abc", "+300", "1d"],
    "stamp": ["2024-02-29 12:30:45", "2024-2-9", None, "2023-02-29", "2024", "2024-03-01T01:02:03Z",
              "2024-01-01 00:00:00.1234567-05:30", "2024-01-01 25:00:00", " 2024-06 "],
    "day": parsed(["2024-02-29", "1969-12-31", None, "2021-01-03", "2020-12-31", "1600-03-01",
                   "2024-01-31", "2000-01-01", "2018-12-31"], pa.date32()),
    "ts": parsed(["2024-02-29 00:00:00Z", "1969-12-31 23:59:59.5Z", None, "2021-01-31 12:00:01Z",
                  "2020-12-31 23:59:59.999999Z", "1900-01-01 01:02:03Z", "2024-03-31 08:30:00.12Z",
                  "1970-01-01 00:00:00Z", "2010-06-15 18:45:30Z"], pa.timestamp("us", "UTC")),
    "r": [{"a": 1, "inner": {"x": "y"}}, {"a": None, "inner": None}, None] * 3,
    "list": [[1, None], [], None] * 3,
})
# fmt: on
NUMBERS = ["t", "i", "l", "f", "d", "m", "w"]
TYPES = ["boolean", "tinyint", "int", "bigint", "float", "double", "date", "timestamp"]
TYPES += ["decimal(6,1)", "decimal(38,10)"]


def listed():
    lines = (ROOT / "tests/cases/expressions.sql").read_text().splitlines()
    return [line for line in lines if line and not line.startswith("--")]


def operators():
    pairs = list(itertools.product(NUMBERS, repeat=2))
    choose = random.Random(1).sample
    symbols = ["+", "-", "*", "/", "%", "div", "<", "="]
    return [f"{a} {symbol} {b}" for symbol in symbols for a, b in choose(pairs, 14)]


def casts():
    columns = [*NUMBERS, "b", "n", "stamp", "day", "ts"]
    return [*columns, *(f"CAST({column} AS {kind})" for column in columns for kind in TYPES)]


@pytest.fixture(scope="module")
def frames(spark):
    """The whole table, and each row alone. As local relations they need no job."""
    rows = [spark.createDataFrame(TABLE.slice(row, 1)) for row in range(TABLE.num_rows)]
    return spark.createDataFrame(TABLE), rows


def in_spark(frames, text):
    from pyspark.errors import AnalysisException, PySparkException

    whole, rows = frames
    try:
        return [row[0] for row in whole.selectExpr(text).collect()]
    except AnalysisException:
        return [RAISES] * len(rows)
    except PySparkException:
        if not rows:
            return [RAISES]
        return [answer for row in rows for answer in in_spark((row, []), text) or [RAISES]]


def same(ours, theirs, kind):
    """Java before 19 prints some floats with a digit to spare, and libm may differ in the last."""
    if ours == theirs or kind not in ("float", "double") or {ours, theirs} & {None, RAISES}:
        return ours == theirs
    if kind == "float":
        return np.float32(ours) == np.float32(theirs)
    return math.isclose(float(ours), float(theirs), rel_tol=1e-14)


# In these rows Spark wraps or clamps an overflow in silence, and Parshall raises.
SILENT_OVERFLOWS = {
    "w div m": [4],
    "w div t": [4],
    "CAST(l AS timestamp)": [4, 5, 7],
    "CAST(w AS timestamp)": [4, 5],
}


@pytest.mark.parametrize("expr", listed() + operators() + casts())
def test_expression(frames, expr):
    text = f"CAST({expr}\n AS STRING)"
    theirs = in_spark(frames, text)
    assert expr not in listed() or set(theirs) != {RAISES} or "30/02" in expr, "it tests nothing"
    results = measure(TABLE, [f"max({text}) FILTER (WHERE row = {row})" for row in range(9)])
    ours = [RAISES if result.status == "error" else result.value for result in results]
    for row in SILENT_OVERFLOWS.get(expr, []):
        theirs[row] = RAISES
    if ours != theirs:
        kind = set(theirs) != {RAISES} and frames[0].selectExpr(expr).dtypes[0][1]
        assert all(same(a, b, kind) for a, b in zip(ours, theirs, strict=True)), (
            f"\nParshall: {ours}\nSpark:    {theirs}\n{results[0].message}"
        )


AGGREGATES = [
    *(f"{name}({column})" for name in ["count", "min", "max"] for column in [*NUMBERS, "b", "s"]),
    *(f"{name}({column})" for name in ["sum", "avg"] for column in ["t", "i", "d", "m"]),
    *(f"{name}(i)" for name in ["var_samp", "var_pop", "stddev", "stddev_pop", "variance"]),
    *(f"approx_percentile({c}, {share})" for c in ["i", "m", "day"] for share in [0, 0.3, 0.5, 1]),
    *(f"{name}({c})" for name in ["median", "skewness", "kurtosis"] for c in ["t", "i", "d", "m"]),
    *(f"percentile({c}, {share})" for c in ["i", "d", "m"] for share in [0, 0.3, 0.95, 1]),
    "median(ts - day) FILTER (WHERE row <> 0)",
    "skewness(i) FILTER (WHERE row = 0)",
    "mode(t > 0)",
    "stddev(m)",
    "stddev(d)",
    "stddev(i) FILTER (WHERE row = 0)",
    "var_pop(i) FILTER (WHERE row = 0)",
    "sum(i) FILTER (WHERE false)",
    "avg(w) FILTER (WHERE row <> 4)",
    "corr(t, i)",
    "count(i, s, p)",
    "count_if(b)",
    "approx_count_distinct(t)",
    "min(day)",
    *(f"{name}(ts - day) FILTER (WHERE row <> {row})" for name in ["sum", "avg"] for row in (0, 5)),
    "sum(m) / count(*) - max(t)",
]


def test_aggregates(frames):
    theirs = frames[0].selectExpr(*AGGREGATES).first()
    for expr, ours, expected in zip(AGGREGATES, values(TABLE, *AGGREGATES), theirs, strict=True):
        if isinstance(expected, float):
            assert ours == pytest.approx(expected, rel=1e-12, nan_ok=True), expr
        else:
            assert (str(ours) if isinstance(ours, Decimal) else ours) == (
                str(expected) if isinstance(expected, Decimal) else expected
            ), expr


PATTERNS = [
    *[r"^a*$", r"^.$", r"(?s)^.$", r"^\s$", r"^\w+$", r"\d", r"a\Z", r"a\z", r"\Aa", r"^$", r""],
    *[r"(?i)K", r"(?i)é", r"(?i)[^a]", r"a(?i:B)", r"((?i)a)b", r"^[]a]+$", r"^[a-]$", r"[\d-z]"],
    *[r"^\p{L}+$", r"^\p{Lu}", r"^[\p{L}\d]+$", r"[^\p{L}]", r"\p{Punct}", r"\P{Alpha}", r"\h"],
    *[r"\Qa.\E", r"\x41|\u00e9|\0141", r"\x{1F600}", r"\uD83D\uDE00", r"^(a|ab)(c|bcd)?$", r"\v"],
    *[r"^a{2}$", r"^a{1,2}?b", r"^(?<name>a)+$", r"\ba\b", r"a$|^b", r"^[^@ ]+@[^@ ]+\.[a-z]+$"],
    *[r"^[à-ÿ]$", r"^[\u0100-\uffff]$", r"\r$", r"^\S*$", r"^\W$"],
]
# fmt: off
TEXTS = ["", "a", "aa", "aab", "aB", "AB", "Ab", "a\n", "a\r\n", "a\n\n", "a\r", "\n", "\r", "a.",
         "\x0b", "\u0085", "a\u2028", "é", "É", "k", "\u212a", "٣", "😀", "]a", "-", "abcd", "b a",
         "x@y.zz", "x@y.zz\n", "x@@y.z", "\xa0", "_", "7"]
# fmt: on


def test_patterns_have_javas_meaning(spark):
    table = pa.table({"s": TEXTS, "row": range(len(TEXTS))})
    tests = [f"s RLIKE r'{pattern}'" for pattern in PATTERNS]
    theirs = zip(*spark.createDataFrame(table).selectExpr(*tests).collect(), strict=True)
    for test, expected in zip(tests, theirs, strict=True):
        ours = values(table, *(f"max({test}) FILTER (WHERE row = {r})" for r in range(len(TEXTS))))
        assert [t for t, a, b in zip(TEXTS, ours, expected, strict=True) if a != b] == [], test


@pytest.mark.parametrize(
    ("kind", "options"),
    [("parquet", {}), ("csv", {"header": True}), ("json", {"compression": "gzip"})],
)
def test_what_spark_wrote_is_read_as_spark_reads_it(spark, tmp_path, kind, options):
    frame = spark.range(0, 100, 1, 3).selectExpr(
        "id",
        "CASE id % 3 WHEN 0 THEN 'a/b c' WHEN 1 THEN '50%' END AS place",
        "id % 2 AS half",
        "if(id = 7, TIMESTAMP '9999-12-31', TIMESTAMP '2024-01-01 10:00:00.5') AS until",
        r"""if(id % 10 = 0, NULL, 'say "hi", \\ ' || id) AS quote""",
    )
    frame.write.partitionBy("place", "half").save(str(tmp_path / "out"), kind, **options)
    assert (tmp_path / "out/_SUCCESS").exists()
    exprs = ["count(*)", "sum(id * half)", "count(place)", "max(place)", "min(place)", "max(quote)"]
    exprs += ["CAST(max(until) AS STRING)", "CAST(min(until) AS STRING)", "count(quote)"]
    assert values(tmp_path / "out", *exprs) == list(frame.selectExpr(*exprs).first())
