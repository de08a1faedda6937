"""The benchmark table: ten columns of orders, with a known share of each kind of fault."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

_GROUP_ROWS = 1_000_000
_STATUS_SHARES = {
    "new": 0.2,
    "paid": 0.3,
    "packed": 0.1,
    "shipped": 0.35,
    "returned": 0.0499,
    "???": 0.0001,
}


def _row_group(first: int, size: int) -> pa.Table:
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
        "country": pick([chr(65 + i // 14) + chr(65 + i % 14) for i in range(196)], nulls=0.01),
        "sku": pick([f"SKU-{i:05}" for i in range(20_000)]),
        "email": pc.binary_join_element_wise("user", user, host, ""),
        "quantity": random.integers(1, 50, size, dtype=np.int32),
        "price": with_nulls(random.lognormal(3, 1, size).round(2), 0.005),
        "discount": random.integers(11, size=size) / 100,
        "ordered_at": pa.array(second * 10**6, pa.timestamp("us", "UTC")),
    }
    return pa.table(columns)


def write_orders(path: Path, rows: int) -> None:
    unfinished = path.with_suffix(".unfinished")
    with pq.ParquetWriter(unfinished, _row_group(0, 1).schema) as writer:
        for first in range(0, rows, _GROUP_ROWS):
            writer.write_table(_row_group(first, min(_GROUP_ROWS, rows - first)))
    unfinished.rename(path)
