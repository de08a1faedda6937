"""Times the order checks and the median over the orders table beside DuckDB's exact queries."""

import math
from pathlib import Path

import duckdb

import parshall
from orders import ORDERS
from timing import orders_parser, take_turns

_FALLING = """SELECT count_if({column} < before) FROM (SELECT {column},
    lag({column}) OVER ({window}) AS before FROM orders WHERE {column} IS NOT NULL)"""
_OVERLAPPING = """SELECT count_if(since < latest OR next < until) FROM (SELECT since, until,
        max(until) OVER (ranges ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS latest,
        lead(since) OVER ranges AS next
    FROM ranges WINDOW ranges AS (PARTITION BY sku ORDER BY since))"""
_RANGES = """COPY (SELECT sku, ordered_at AS since, ordered_at + to_minutes(quantity) AS until
    FROM orders ORDER BY hash(order_id)) TO '{path}'"""
_CASES: list[tuple[dict[str, object], str]] = [
    (
        {"check": "no_gaps", "column": "customer_id", "step": 1},
        "SELECT max(customer_id) - min(customer_id) + 1 - count(DISTINCT customer_id) FROM orders",
    ),
    (
        {"check": "no_gaps", "column": "ordered_at", "step": "1d"},
        """SELECT max(day) - min(day) + 1 - count(DISTINCT day)
        FROM (SELECT epoch_us(ordered_at) // 86400000000 AS day FROM orders)""",
    ),
    (
        {"check": "increasing", "column": "ordered_at", "order_by": ["order_id"]},
        _FALLING.format(column="ordered_at", window="ORDER BY order_id"),
    ),
    (
        {"check": "increasing", "column": "price", "order_by": ["ordered_at"], "per": ["sku"]},
        _FALLING.format(column="price", window="PARTITION BY sku ORDER BY ordered_at"),
    ),
    (
        {"check": "increasing", "column": "until", "order_by": ["since"]},
        _FALLING.format(column="until", window="ORDER BY since").replace("orders", "ranges"),
    ),
    ({"check": "no_overlap", "start": "since", "end": "until", "per": ["sku"]}, _OVERLAPPING),
    ({"check": "metric", "expr": "median(price)", "min": 0}, "SELECT median(price) FROM orders"),
]


def compare(check: dict[str, object], query: str, path: Path, rounds: int) -> None:
    connection = duckdb.connect()
    connection.read_parquet(str(path)).create_view("ranges" if "ranges" in query else "orders")

    def ours() -> object:
        result = parshall.check(path, [check]).checks[0]
        return result.value if result.failed_rows is None else result.failed_rows

    def theirs() -> object:
        return connection.execute(query).fetchall()[0][0]

    found = ours()
    if not math.isclose(float(str(found)), float(str(theirs())), rel_tol=1e-12):
        raise SystemExit(f"the answers differ for {check}")
    take_turns(f"{check}: {found}", {"Parshall": ours, "DuckDB": theirs}, rounds)


def main() -> None:
    arguments = orders_parser(__doc__, rounds=5).parse_args()
    orders = ORDERS.generated(arguments.folder, arguments.rows)
    ranges = arguments.folder / f"ranges-{arguments.rows}.parquet"
    if not ranges.exists():
        duckdb.read_parquet(str(orders)).create_view("orders")
        duckdb.execute(_RANGES.format(path=ranges))
    for check, query in _CASES:
        compare(check, query, ranges if "ranges" in query else orders, arguments.rounds)


if __name__ == "__main__":
    main()
