"""At each limit in docs/reference/limits.md things work, and far past it the refusal is clear."""

import functools
import gzip
import operator
import os
import resource
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pytest

import parshall
from helpers import counts, one, write
from parshall import functions as F

MB = 1 << 20
TABLE = pa.table({"x": [1, 2], "s": ["a", "b"]})
SCENARIOS = {}


def confined(scenario):
    SCENARIOS[scenario.__name__] = scenario
    return scenario


def refused(message):
    return pytest.raises(parshall.Error, match=message)


def verdicts(expr):
    return counts(one(TABLE, check="satisfies", expr=expr))


def problem(expr):
    result = one(TABLE, check="satisfies", expr=expr)
    assert result.status == "error"
    return result.message


def frame():
    return parshall.Session(threads=2).from_arrow(TABLE)


def rows_in(path, **source):
    return parshall.check(path, {"source": source, "checks": [{"check": "unique"}]}).rows


def suite_of(text):
    return parshall.check(TABLE, write(Path("suite.yaml"), text))


@confined
def brackets():
    assert verdicts("abs(" * 99 + "x" + ")" * 99 + " = 1") == (2, 1, 0)
    for start in ["(", "abs(", "NOT ", "- ", "CASE WHEN ", "CAST(", "struct(", "x IN ("]:
        assert "nested over 100 levels" in problem(start * 100_000)


@confined
def operations():
    assert verdicts(" OR ".join(f"x = {-n}" for n in range(-1, 498))) == (2, 1, 0)
    assert verdicts("x" + " + 1" * 498 + " = 499") == (2, 1, 0)
    # Of all operations, these make the most nodes for each level.
    assert verdicts("(x = 1)" + " <=> 'true'" * 249 + "::string::boolean" * 124) == (2, 1, 0)
    for link in [" OR x = 1", " + 1", "::int", ".a", " || s"]:
        assert "over 500 operations" in problem("x" + link * 50_000)
    with refused("over 500 operations"):
        frame().selectExpr("max(x) FILTER (WHERE " * 90 + "x" + (" + 1" * 490 + ")") * 90)
    with refused("over 500 operations"):
        frame().selectExpr("x" + ".a" * 1_000_000)
    with refused("over 500 parts"):
        frame().selectExpr("x" + ".a" * 1_000_000 + ".*")


@confined
def expression_length():
    numbers = ",".join(map(str, range(2, 200_000)))
    assert verdicts(f"x IN ({numbers})") == (2, 1, 0)
    assert verdicts(f"coalesce({'x,' * 100_000} 0) = 1") == (2, 1, 0)
    assert verdicts("x = 1".ljust(4 * MB)) == (2, 1, 0)
    assert "over 4 MB" in problem("x IN (" + "1," * 10 * MB + "1)")


@confined
def growing_text():
    grown = "replace(lpad(s, 4096, 'a'), 'a', lpad('', {}, 'a'))"
    assert verdicts(f"length({grown.format(4096)}) = 4096 * 4096") == (2, 1, 0)
    assert "adds over 16 MB" in problem(grown.format(65536) + " = ''")


@confined
def columns_built_in_python():
    def any_of(count):
        return functools.reduce(operator.or_, (F.col("x") == 2 + n for n in range(count)))

    assert frame().filter(any_of(499)).count() == 1
    with refused("over 500 operations"):
        any_of(50_000)
    with refused("over 4 MB"):
        functools.reduce(lambda column, _: column + column, range(60), F.col("x"))


@confined
def frame_steps():
    df = functools.reduce(lambda df, _: df.withColumn("x", df.x + 1), range(1999), frame())
    assert df.toArrow()["x"].to_pylist() == [2000, 2001]
    with refused("over 2,000 steps"):
        df.filter("x > 0")


@confined
def computed_structs():
    def wrapped(expr, times):
        return functools.reduce(lambda df, _: df.selectExpr(f"{expr} AS x"), range(times), frame())

    deep = wrapped("struct(x)", 60)
    assert deep.groupBy("x").count().count() == 2
    assert deep.selectExpr("x" + ".x" * 60).toArrow()["x"].to_pylist() == [1, 2]
    with refused("nested over 60 levels"):
        wrapped("struct(x)", 61)
    assert wrapped("struct(x, x AS y)", 15).filter("x IS NOT NULL").count() == 2
    with refused("over 100,000 fields"):
        wrapped("struct(x, x AS y)", 60)


@confined
def patterns():
    def matches(pattern):
        return counts(one(TABLE, check="matches", column="s", pattern=pattern))

    assert matches("(" * 100 + "a" + ")+" * 100) == (2, 1, 0)
    assert matches("|".join(["a", *(f"w{n}" for n in range(20_000))])) == (2, 1, 0)
    assert matches("a{1,1000}") == (2, 1, 0)
    for pattern, message in [
        ("(" * 100_000, "over 100 levels"),
        ("a" * 20 * MB, "over 1 MB"),
        ("a{1001}", "over 1000"),
        ("(" * 50 + "a" + "){1000}" * 50, "too large"),
    ]:
        with refused(message):
            matches(pattern)


@confined
def columns_of_one_check():
    assert counts(one(TABLE, check="not_null", columns=["x"] * 50_000)) == (2, 0, 0)
    assert counts(one(TABLE, check="exactly_one_not_null", columns=["x"] * 50_000)) == (2, 2, 0)


@confined
def suite_file_size():
    check = "checks: [{check: not_null, column: x}]\n"
    assert suite_of(check + "#" * (4 * MB - len(check))).status == "passed"
    with refused("over 4 MB"):
        parshall.check(TABLE, "/dev/zero")


@confined
def aliases():
    def doubled(first, times, twice="[*a{0}, *a{0}]"):
        levels = [f"a{n + 1}: &a{n + 1} {twice.format(n)}" for n in range(times)]
        return "\n".join([f"a0: &a0 {first}", *levels])

    values = ", ".join(map(str, range(2, 1000)))
    first = f"- {{id: a, check: in_set, column: x, values: &many [{values}]}}"
    others = [f"- {{id: a{n}, check: in_set, column: x, values: *many}}" for n in range(200)]
    report = suite_of("\n".join(["checks:", first, *others]))
    assert [check.failed_rows for check in report.checks] == [1] * 201
    for text, message in [
        (doubled("[]", 60), "over 2,000,000 values"),
        (doubled("{a: 1}", 60, "{{<<: [*a{0}, *a{0}]}}"), "over 2,000,000 values"),
        (doubled("x" * 100_000, 15), "over 32 MB"),
        (doubled("[]", 5000, "[*a{0}]"), "nested over 200 levels"),
        ("&a [*a, *a]", "holds itself"),
        ("checks: " + "[" * 100_000, "nested over 200 levels"),
    ]:
        with refused(message):
            suite_of(text)
    with refused("where one value belongs"):
        suite_of("checks: [{check: in_set, column: x, values: " + "[" * 197 + "]" * 197 + "}]")


@confined
def suites_of_objects():
    def in_set(values):
        return counts(one(TABLE, check="in_set", column="x", values=values))

    assert in_set(range(2, 200_000)) == (2, 1, 0)
    loop = []
    loop.append(loop)
    for values, message in [
        (range(10**15), "over 2,000,000 values"),
        (functools.reduce(lambda part, _: [part, part], range(60), []), "over 2,000,000 values"),
        (["x" * MB] * 100_000, "over 32 MB"),
        (loop, "holds itself"),
    ]:
        with refused(message):
            in_set(values)


@confined
def checks_of_a_suite():
    checks = [{"id": str(n), "check": "not_null", "column": "x"} for n in range(100_001)]
    assert len(parshall.check(TABLE, checks[1:]).checks) == 100_000
    with refused("over 100,000 checks"):
        parshall.check(TABLE, checks)


def compressed(name, start, filler, megabytes, end=b""):
    """Members of a gzip file follow one another, so a long one is quick to make."""
    middle = gzip.compress(filler * MB) * megabytes
    return write(Path(name), gzip.compress(start) + middle + gzip.compress(end))


@confined
def csv_lines():
    start = b"a,b\n1,2\n3,"
    assert rows_in(compressed("long.csv.gz", start, b"x", 127, b"\n4,5\n")) == 3
    with refused("line 3: this record is over 128 MB"):
        rows_in(compressed("endless.csv.gz", start + b'"', b"\n", 8000))
    with refused("line 3: this record is over 128 MB"):
        rows_in(compressed("longer.csv.gz", start, b"x", 129, b"\n"))
    with refused("line 3: this line has over 1,048,576 cells"):
        rows_in(compressed("commas.csv.gz", start, b",", 100, b"\n"))


@confined
def csv_headers():
    names = [f"column_number_{n}" for n in range(52_000)]
    wide = write(Path("wide.csv"), ",".join(names) + "\n" + ",".join(["1"] * len(names)))
    assert counts(one(wide, check="not_null", column=names[-1])) == (1, 0, 0)
    with refused("the first line is over 1 MB"):
        rows_in(write(Path("wider.csv"), ",".join(names * 2) + "\n"))


@confined
def json_lines():
    long = compressed("long.json.gz", b'{"a": "', b"x", 127, b'"}\n{}\n')
    assert counts(one(long, check="not_null", column="a")) == (2, 1, 0)
    for start in [b'{"a": "', b'[{"a": "']:
        with refused("line 1: this record is over 128 MB"):
            rows_in(compressed("endless.json.gz", start, b"x", 8000))


@confined
def json_nesting():
    def nested(levels):
        return write(Path(f"{levels}.json"), '{"a":' * levels + "1" + "}" * levels)

    path = ".".join("a" * 200)
    assert counts(one(nested(200), check="between", column=path, min=2)) == (1, 1, 0)
    assert len(parshall.profile(nested(200)).columns) == 200
    assert parshall.Session().read(nested(200)).filter(f"{path} = 1").count() == 1
    for levels in [201, 1_000_000]:
        with refused("at most 200 levels"):
            rows_in(nested(levels))


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_limit_holds_in_little_memory(name, tmp_path):
    # Every thread gets a stack of this size, a quarter of Linux's usual one.
    command = ["sh", "-c", 'ulimit -s 2048 && exec "$@"', "sh", sys.executable, __file__, name]
    # These two otherwise reserve far more addresses than they use.
    environment = os.environ | {"ARROW_DEFAULT_MEMORY_POOL": "system", "MALLOC_ARENA_MAX": "1"}
    environment["PYTHONPATH"] = os.pathsep.join(sys.path)
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr[-3000:]


if __name__ == "__main__":
    pages = int(Path("/proc/self/statm").read_text().split()[0])
    memory = pages * resource.getpagesize() + 1536 * MB
    resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    SCENARIOS[sys.argv[1]]()
