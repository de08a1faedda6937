"""Times a profile of the orders table beside DuckDB's SUMMARIZE, and compares their figures."""

import math
import sys
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

import parshall
from orders import ORDERS
from timing import orders_parser, take_turns


def summarize(data: str | pa.Table) -> list[dict[str, Any]]:
    with duckdb.connect() as connection:
        connection.execute("SET TimeZone = 'UTC'")
        if isinstance(data, str):
            connection.read_parquet(data).create_view("orders")
        else:
            connection.register("orders", data)
        summary = connection.execute("SUMMARIZE orders")
        names = [column[0] for column in summary.description]
        return [dict(zip(names, row, strict=True)) for row in summary.fetchall()]


def require_agreement(ours: parshall.Profile, theirs: list[dict[str, Any]], path: str) -> None:
    """DuckDB's estimates are rougher than ours, so ours are held against the exact figures."""
    orders = duckdb.read_parquet(path)
    for row in theirs:
        column = ours[row["column_name"]]
        (distinct,) = orders.aggregate(f"count(DISTINCT {column.name})").fetchall()[0]
        agrees = {
            "rows": ours.rows == row["count"],
            "nulls": abs(100 * column.nulls / ours.rows - float(row["null_percentage"])) < 0.01,
            "min": str(column.min).startswith(row["min"]),
            "max": str(column.max).startswith(row["max"]),
            "distinct": math.isclose(column.distinct or 0, distinct, rel_tol=0.03),
        }
        if column.mean is not None and column.stddev is not None:
            agrees["mean"] = math.isclose(column.mean, float(row["avg"]))
            agrees["stddev"] = math.isclose(column.stddev, float(row["std"]))
            for percent, value in column.quantiles.items():
                shares = (f"avg(({column.name} {test} {value})::INT)" for test in ("<", "<="))
                below, up_to = orders.aggregate(", ".join(shares)).fetchall()[0]
                agrees[f"{percent}%"] = below - 0.0025 <= percent / 100 <= up_to + 0.0025
        if wrong := [figure for figure, same in agrees.items() if not same]:
            sys.exit(f"{column.name}: Parshall and DuckDB differ in {', '.join(wrong)}")


def compare(title: str, data: str | pa.Table, path: str, rounds: int) -> None:
    require_agreement(parshall.profile(data), summarize(data), path)
    runs = {"Parshall": lambda: parshall.profile(data), "DuckDB": lambda: summarize(data)}
    take_turns(title, runs, rounds)


def main() -> None:
    arguments = orders_parser(__doc__, rounds=5).parse_args()

    path = str(ORDERS.generated(arguments.folder, arguments.rows))
    print(f"{arguments.rows:,} rows, {pa.cpu_count()} cores, DuckDB {duckdb.__version__}")
    compare("From Parquet", path, path, arguments.rounds)
    compare("From memory", pq.read_table(path), path, arguments.rounds)


if __name__ == "__main__":
    main()
