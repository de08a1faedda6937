"""Measures the whole command where keys, groups, columns or a set's values are very many."""

import argparse
import json
import sys
from datetime import date, timedelta
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from timing import orders_parser, usage_of

_PARSHALL = (sys.executable, "-m", "parshall")
_DUCKDB = (sys.executable, "-c", "import duckdb, sys; duckdb.connect().execute(sys.argv[1])")
# Each check, and the condition under which a row fails it.
_KEYS: dict[str, tuple[dict[str, object], str]] = {
    "unique": ({"check": "unique", "column": "id"}, "count(*) OVER (PARTITION BY id) > 1"),
    "foreign_key": (
        {"check": "foreign_key", "column": "id", "ref": "ref"},
        "id NOT IN (SELECT id FROM '{ref}')",
    ),
    "unique by": (
        {"check": "unique", "column": "line", "by": ["id"]},
        "count(*) OVER (PARTITION BY id, line) > 1",
    ),
}


def show(title: str, *command: object) -> None:
    seconds, megabytes = usage_of(*command)
    print(f"  {title:48} {seconds:7.2f} s {megabytes:7.0f} MB", flush=True)


def suite_of(folder: Path, check: dict[str, object]) -> Path:
    suite = folder / "bounded.json"
    suite.write_text(json.dumps({"version": 1, "checks": [check]}))
    return suite


def keys(arguments: argparse.Namespace) -> None:
    folder, limit = arguments.folder, arguments.memory_limit
    data, ref, ours, theirs = (folder / f"{name}.parquet" for name in ("keys", "ref", "a", "b"))
    print(f"--failed, with a memory limit of {limit}")
    for rows in (arguments.rows // 4, arguments.rows):
        rng = np.random.default_rng(0)
        ids, lines = rng.integers(0, rows // 2, rows), rng.integers(0, 3, rows)
        pq.write_table(pa.table({"n": np.arange(rows), "id": ids, "line": lines}), data)
        pq.write_table(pa.table({"id": np.arange(0, rows // 2, 10)}), ref)
        for name, (check, fails) in _KEYS.items():
            flags = ("--ref", f"ref={ref}", "--memory-limit", limit, "--failed", ours)
            ours.unlink(missing_ok=True)
            show(
                f"{name}, {rows:,} rows", *_PARSHALL, "check", suite_of(folder, check), data, *flags
            )
            marked = f"SELECT *, {fails.format(ref=ref)} AS fails FROM '{data}'"
            query = (
                f"COPY (SELECT n, id, line FROM ({marked}) WHERE fails ORDER BY n) TO '{theirs}'"
            )
            show("  DuckDB, with no limit", *_DUCKDB, query)
            pairs = f"'{ours}' AS a POSITIONAL JOIN '{theirs}' AS b"
            if duckdb.execute(f"FROM {pairs} WHERE a.n IS DISTINCT FROM b.n LIMIT 1").fetchall():
                raise SystemExit(f"the rows differ for {name}")


def columns(arguments: argparse.Namespace) -> None:
    print("1,000 rows of integers")
    for count in (arguments.columns // 4, arguments.columns):
        rng = np.random.default_rng(0)
        table = pa.table({f"c{i}": rng.integers(0, 10**6, 1000) for i in range(count)})
        for suffix, write in (("parquet", pq.write_table), ("csv", pyarrow.csv.write_csv)):
            data = arguments.folder / f"wide.{suffix}"
            write(table, data)
            for command in ("profile", "suggest"):
                show(f"{command}, {count:,} columns of {suffix}", *_PARSHALL, command, data)


def values(arguments: argparse.Namespace) -> None:
    print(f"in_set of {arguments.values:,} values")
    data, yaml = arguments.folder / "few.parquet", arguments.folder / "bounded.yaml"
    numbers = range(arguments.values)
    sets: dict[str, list[object]] = {
        "text": [f"v{n}" for n in numbers],
        "numbers": list(numbers),
        "dates": [date(1800, 1, 1) + timedelta(n) for n in numbers],
    }
    for name, members in sets.items():
        pq.write_table(pa.table({"a": members[:10]}), data)
        written = list(map(str, members))
        check: dict[str, object] = {
            "check": "in_set",
            "column": "a",
            "values": members if name == "numbers" else written,
        }
        show(f"{name}, JSON", *_PARSHALL, "check", suite_of(arguments.folder, check), data)
        start = "version: 1\nchecks:\n- check: in_set\n  column: a\n  values:"
        yaml.write_text("\n  - ".join([start, *written]))
        show(f"{name}, YAML", *_PARSHALL, "check", yaml, data)


def main() -> None:
    parts = {part.__name__: part for part in (keys, columns, values)}
    parser = orders_parser(__doc__)
    parser.add_argument("--memory-limit", default="64MB")
    parser.add_argument("--columns", type=int, default=5000)
    parser.add_argument("--values", type=int, default=200_000)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name in arguments.only:
        parts[name](arguments)


if __name__ == "__main__":
    main()
