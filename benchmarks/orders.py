"""Ten columns of orders, with a known share of each kind of fault, and their checks."""

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from polars import col

from items import Item, Items, between, in_set, length, matches, metric, not_null, row_count
from many_checks import Columns, with_more_checks
from workload import Workload

_STATUS_SHARES = {
    "new": 0.2,
    "paid": 0.3,
    "packed": 0.1,
    "shipped": 0.35,
    "returned": 0.0499,
    "???": 0.0001,
}
_COUNTRIES = [chr(65 + i // 14) + chr(65 + i % 14) for i in range(196)]
_SKUS = [f"SKU-{i:05}" for i in range(20_000)]


def order_rows(first: int, size: int) -> pa.Table:
    random = np.random.default_rng(first)

    def with_nulls(values: object, share: float) -> pa.Array:
        return pa.array(values, mask=random.random(size) < share)

    def pick(words: list[str], nulls: float = 0, shares: list[float] | None = None) -> pa.Array:
        return pa.array(words).take(with_nulls(random.choice(len(words), size, p=shares), nulls))

    order = np.arange(first, first + size)
    customer = random.integers(2_000_000, size=size)
    user = with_nulls(customer, 0.02).cast(pa.string())
    host = pick(["@example.com", "@example"], shares=[0.999, 0.001])
    second = 1_700_000_000 + 3 * order + random.integers(3, size=size)
    columns = {
        "order_id": order,
        "customer_id": with_nulls(customer, 0.001),
        "status": pick(list(_STATUS_SHARES), shares=list(_STATUS_SHARES.values())),
        "country": pick(_COUNTRIES, nulls=0.01),
        "sku": pick(_SKUS),
        "email": pc.binary_join_element_wise("user", user, host, ""),
        "quantity": random.integers(1, 50, size, dtype=np.int32),
        "price": with_nulls(random.lognormal(3, 1, size).round(2), 0.005),
        "discount": random.integers(11, size=size) / 100,
        "ordered_at": pa.array(second * 10**6, pa.timestamp("us", "UTC")),
    }
    return pa.table(columns)


_DECODED = ["customer_id", "status", "country", "sku", "email", "quantity", "price", "discount"]
_MEASURES = ("quantity", "price", "discount")

_THIRTY: Items = {
    "rows": row_count(),
    **{f"null_{name}": not_null(name) for name in ("order_id", *_DECODED, "ordered_at")},
    "quantity_range": between("quantity", 1, 40),
    "price_range": between("price", 0.01, 1000),
    "discount_range": between("discount", 0, 0.1),
    "status_known": in_set("status", ("new", "paid", "packed", "shipped", "returned")),
    "sku_shape": matches("sku", "^SKU-[0-9]{5}$"),
    "email_shape": matches("email", r"^[^@ ]+@[^@ ]+\.[a-z]+$"),
    "country_length": length("country", 2, 2),
    "order_value": Item(
        {"check": "satisfies", "expr": "price * quantity < 20000"},
        "count_if(price * quantity >= 20000)",
        (col("price") * col("quantity")).ge(20000).sum(),
    ),
    "returns_discounted": Item(
        {"check": "satisfies", "expr": "discount < 0.095", "where": "status = 'returned'"},
        "count_if(discount >= 0.095 AND status = 'returned')",
        (col("discount").ge(0.095) & col("status").eq("returned")).sum(),
    ),
    **{f"{name}_avg": metric(f"avg({name})", col(name).mean()) for name in _MEASURES},
    **{f"{name}_stddev": metric(f"stddev({name})", col(name).std()) for name in _MEASURES},
    "quantity_sum": metric("sum(quantity)", col("quantity").cast(pl.Int64).sum()),
    "price_min": metric("min(price)", col("price").min()),
    "price_max": metric("max(price)", col("price").max()),
    "customers": metric("approx_count_distinct(customer_id)", col("customer_id").approx_n_unique()),
}
COLUMNS = Columns(
    numbers={
        "customer_id": (0, 2_000_000),
        "quantity": (1, 49),
        "price": (0.5, 300.0),
        "discount": (0.0, 0.1),
    },
    codes={
        "status": list(_STATUS_SHARES),
        "country": _COUNTRIES,
        "sku": _SKUS[:500],
        "quantity": range(1, 50),
    },
    lengths={"status": (3, 8), "country": (1, 2), "sku": (8, 9), "email": (18, 22)},
)
_MANY = with_more_checks(_THIRTY, COLUMNS, 300)
ORDERS = Workload("orders", order_rows, 1_000_000, "snappy", 1, _THIRTY, _MANY, _DECODED)
