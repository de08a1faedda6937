"""Times the orders suite beside Polars and DuckDB, and compares every answer."""

import json
import math
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from orders import write_orders
from timing import orders_parser, peak_megabytes, take_turns
from workload import SUITE, Answers, with_duckdb, with_parshall, with_polars

_ESTIMATE = "customers"


def require_agreement(answers: dict[str, Answers], distinct: int) -> None:
    ours = answers["Parshall"]
    if not math.isclose(ours[_ESTIMATE], distinct, rel_tol=0.025):
        sys.exit(f"Parshall estimates {ours[_ESTIMATE]} customers, and there are {distinct}")
    for engine, theirs in answers.items():
        for name in ours.keys() - {_ESTIMATE}:
            tolerance = 0 if isinstance(ours[name], int) else 1e-9
            if not math.isclose(ours[name], theirs[name], rel_tol=tolerance):
                sys.exit(f"{name}: Parshall says {ours[name]} and {engine} {theirs[name]}")


def compare(title: str, runs: dict[str, Callable[[], Answers]], rounds: int, distinct: int) -> None:
    answers = {engine: run() for engine, run in runs.items()}
    require_agreement(answers, distinct)
    take_turns(title, runs, rounds)
    errors = (
        f"{engine} {answer[_ESTIMATE] / distinct - 1:+.1%}" for engine, answer in answers.items()
    )
    print("  distinct estimate:", "; ".join(errors))


def peak_of_check(data: Path) -> float:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as suite:
        json.dump(SUITE, suite)
        suite.flush()
        return peak_megabytes(sys.executable, "-m", "parshall", "check", suite.name, str(data))


def generated(folder: Path, rows: int) -> Path:
    path = folder / f"orders-{rows}.parquet"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_orders(path, rows)
    return path


def main() -> None:
    parser = orders_parser(__doc__, rounds=7)
    parser.add_argument("--table", type=Path, help="an orders table to use, not a generated one")
    arguments = parser.parse_args()

    file = arguments.table or generated(arguments.folder, arguments.rows)
    path = str(file)
    table = pq.read_table(path)
    frame = pl.DataFrame(table)
    distinct = frame["customer_id"].drop_nulls().n_unique()
    print(f"{table.num_rows:,} rows, {len(SUITE['checks'])} checks, {pa.cpu_count()} cores")
    print(f"Polars {pl.__version__}, DuckDB {duckdb.__version__}, Arrow {pa.__version__}")
    from_parquet = {
        "Parshall": lambda: with_parshall(path),
        "Polars": lambda: with_polars(path),
        "DuckDB": lambda: with_duckdb(path),
    }
    compare("From Parquet", from_parquet, arguments.rounds, distinct)
    from_memory = {
        "Parshall": lambda: with_parshall(table),
        "Parshall, Polars' frame": lambda: with_parshall(frame),
        "Polars": lambda: with_polars(frame),
        "DuckDB": lambda: with_duckdb(table),
    }
    compare("From memory", from_memory, arguments.rounds, distinct)

    print("\nPeak memory of `parshall check`, the whole process")
    print(f"  {table.num_rows:>13,} rows  {peak_of_check(file):.0f} MB")
    larger = generated(arguments.folder, 10 * table.num_rows)
    print(f"  {10 * table.num_rows:>13,} rows  {peak_of_check(larger):.0f} MB")


if __name__ == "__main__":
    main()
