"""Times unique and foreign_key over the orders table beside DuckDB's exact queries."""

from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import parshall
from orders import ORDERS
from timing import orders_parser, take_turns

_REPEATED = """SELECT coalesce(sum(n), 0) FROM
    (SELECT count(*) AS n FROM orders WHERE {present} GROUP BY {key} HAVING n > 1)"""
_MISSING = """SELECT count(*) FROM orders ANTI JOIN customers ON customer_id = id
    WHERE customer_id IS NOT NULL"""


def compare(check: dict[str, object], query: str, paths: dict[str, Path], rounds: int) -> None:
    connection = duckdb.connect()
    for name, path in paths.items():
        connection.read_parquet(str(path)).create_view(name)

    def ours() -> object:
        return parshall.check(paths["orders"], [check], refs=paths).checks[0].failed_rows

    def theirs() -> object:
        return connection.execute(query).fetchall()[0][0]

    failed = ours()
    if failed != theirs():
        raise SystemExit(f"the answers differ for {check}")
    take_turns(f"{check}: {failed} rows fail", {"Parshall": ours, "DuckDB": theirs}, rounds)


def main() -> None:
    arguments = orders_parser(__doc__, rounds=5).parse_args()
    paths = {
        "orders": ORDERS.generated(arguments.folder, arguments.rows),
        "customers": arguments.folder / "customers.parquet",
    }
    ids = np.random.default_rng(0).permutation(2_000_000)[:1_990_000]
    pq.write_table(pa.table({"id": ids}), paths["customers"])
    for key in (["order_id"], ["email"], ["customer_id", "sku"]):
        present = " AND ".join(f"{column} IS NOT NULL" for column in key)
        query = _REPEATED.format(present=present, key=", ".join(key))
        compare({"check": "unique", "columns": key}, query, paths, arguments.rounds)
    check = {"check": "foreign_key", "column": "customer_id", "ref": "customers"}
    compare({**check, "ref_columns": ["id"]}, _MISSING, paths, arguments.rounds)


if __name__ == "__main__":
    main()
