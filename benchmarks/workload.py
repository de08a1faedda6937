"""Thirty checks, each beside what an expert would write for it in Polars and in SQL."""

from dataclasses import dataclass
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa
from polars import col

import parshall

Answers = dict[str, Any]


@dataclass(frozen=True)
class Item:
    """The peers' expressions give the failed rows of a row check, or a metric's value."""

    check: dict[str, Any]
    polars: pl.Expr
    sql: str


def _not_null(name: str) -> Item:
    check = {"check": "not_null", "column": name}
    return Item(check, col(name).null_count(), f"count(*) - count({name})")


def _between(name: str, low: float, high: float) -> Item:
    return Item(
        {"check": "between", "column": name, "min": low, "max": high},
        col(name).is_between(low, high).not_().sum(),
        f"count_if({name} NOT BETWEEN {low} AND {high})",
    )


def _matches(name: str, pattern: str) -> Item:
    return Item(
        {"check": "matches", "column": name, "pattern": pattern},
        col(name).str.contains(pattern).not_().sum(),
        f"count_if(NOT regexp_matches({name}, '{pattern}'))",
    )


def _metric(sql: str, polars: pl.Expr) -> Item:
    return Item({"check": "metric", "expr": sql, "min": 0}, polars, sql)


_COLUMNS = "order_id customer_id status country sku email quantity price discount ordered_at"
_STATUSES = ("new", "paid", "packed", "shipped", "returned")
_MEASURES = ("quantity", "price", "discount")

ITEMS: dict[str, Item] = {
    "rows": Item({"check": "row_count", "min": 1}, pl.len(), "count(*)"),
    **{f"null_{name}": _not_null(name) for name in _COLUMNS.split()},
    "quantity_range": _between("quantity", 1, 40),
    "price_range": _between("price", 0.01, 1000),
    "discount_range": _between("discount", 0, 0.1),
    "status_known": Item(
        {"check": "in_set", "column": "status", "values": _STATUSES},
        col("status").is_in(_STATUSES).not_().sum(),
        f"count_if(status NOT IN {_STATUSES})",
    ),
    "sku_shape": _matches("sku", "^SKU-[0-9]{5}$"),
    "email_shape": _matches("email", r"^[^@ ]+@[^@ ]+\.[a-z]+$"),
    "country_length": Item(
        {"check": "length", "column": "country", "min": 2, "max": 2},
        col("country").str.len_chars().ne(2).sum(),
        "count_if(length(country) <> 2)",
    ),
    "order_value": Item(
        {"check": "satisfies", "expr": "price * quantity < 20000"},
        (col("price") * col("quantity")).ge(20000).sum(),
        "count_if(price * quantity >= 20000)",
    ),
    "returns_discounted": Item(
        {"check": "satisfies", "expr": "discount < 0.095", "where": "status = 'returned'"},
        (col("discount").ge(0.095) & col("status").eq("returned")).sum(),
        "count_if(discount >= 0.095 AND status = 'returned')",
    ),
    **{f"{name}_avg": _metric(f"avg({name})", col(name).mean()) for name in _MEASURES},
    **{f"{name}_stddev": _metric(f"stddev({name})", col(name).std()) for name in _MEASURES},
    "quantity_sum": _metric("sum(quantity)", col("quantity").cast(pl.Int64).sum()),
    "price_min": _metric("min(price)", col("price").min()),
    "price_max": _metric("max(price)", col("price").max()),
    "customers": _metric(
        "approx_count_distinct(customer_id)", col("customer_id").approx_n_unique()
    ),
}
SUITE: dict[str, Any] = {
    "version": 1,
    "checks": [{"id": name, **item.check} for name, item in ITEMS.items()],
}


def with_parshall(data: Any) -> Answers:
    report = parshall.check(data, SUITE)
    return {c.id: c.value if c.failed_rows is None else c.failed_rows for c in report.checks}


def with_polars(data: str | pl.DataFrame) -> Answers:
    frame = data.lazy() if isinstance(data, pl.DataFrame) else pl.scan_parquet(data)
    query = frame.select(item.polars.alias(name) for name, item in ITEMS.items())
    return query.collect(engine="streaming").to_dicts()[0]


def with_duckdb(data: str | pa.Table) -> Answers:
    connection = duckdb.connect()
    table = connection.read_parquet(data) if isinstance(data, str) else connection.from_arrow(data)
    (row,) = table.aggregate(", ".join(item.sql for item in ITEMS.values())).fetchall()
    return dict(zip(ITEMS, row, strict=True))
