"""Times same_rows on the orders and a faulty copy beside DuckDB's exact query.

With --memory-limit it runs the command once under that limit, and prints its peak.
"""

import json
import sys
from pathlib import Path

import duckdb
import pyarrow.parquet as pq

import parshall
from orders import ORDERS
from timing import orders_parser, take_turns, usage_of

_CHECK = {"check": "same_rows", "ref": "copy", "key": ["order_id"]}
_COPY = """COPY (SELECT * REPLACE (
        CASE WHEN order_id % 9973 = 1 THEN -order_id ELSE order_id END AS order_id,
        CASE WHEN order_id % 997 = 2 THEN price + 1 ELSE price END AS price,
        CASE WHEN order_id % 4999 = 3 THEN NULL ELSE email END AS email)
    FROM orders WHERE order_id % 1999 <> 4 {order}) TO '{path}' (ROW_GROUP_SIZE 1000000)"""


def query_over(orders: Path) -> str:
    """It takes the keys to be unique and present, which same_rows finds out."""
    differs = [f"a.{name} IS DISTINCT FROM b.{name}" for name in pq.read_schema(orders).names[1:]]
    counts = (
        f"count_if(a.order_id = b.order_id AND ({each}))"
        for each in [" OR ".join(differs), *differs]
    )
    return f"""SELECT count_if(b.order_id IS NULL), count_if(a.order_id IS NULL),
        {", ".join(counts)} FROM orders AS a FULL JOIN copy AS b ON a.order_id = b.order_id"""


def compare(title: str, orders: Path, copy: Path, rounds: int) -> None:
    connection = duckdb.connect()
    connection.read_parquet(str(orders)).create_view("orders")
    connection.read_parquet(str(copy)).create_view("copy")

    def ours() -> tuple[int | None, ...]:
        result = parshall.check(orders, [_CHECK], refs={"copy": copy}).checks[0]
        columns = (dict(result.changed_columns).get(n, 0) for n in pq.read_schema(orders).names[1:])
        return result.only_here, result.only_in_ref, result.changed, *columns

    def theirs() -> tuple[int, ...]:
        return connection.execute(query_over(orders)).fetchall()[0]

    found = ours()
    if found != theirs():
        raise SystemExit(f"the answers differ for {title}")
    take_turns(f"{title}: {found[:3]}", {"Parshall": ours, "DuckDB": theirs}, rounds)


def copy_of(orders: Path, name: str, order: str = "") -> Path:
    path = orders.with_name(f"{orders.stem}-{name}.parquet")
    if not path.exists():
        duckdb.read_parquet(str(orders)).create_view("orders")
        duckdb.execute(_COPY.format(path=path, order=order))
    return path


def measure_limited(orders: Path, limit: str) -> None:
    suite, report = orders.with_name("same_rows.json"), orders.with_name("same_rows-report.json")
    suite.write_text(json.dumps({"checks": [_CHECK]}))
    options = ["--ref", f"copy={copy_of(orders, 'copy')}", "--memory-limit", limit]
    options += ["--format", "json", "--output", str(report)]
    seconds, peak = usage_of(sys.executable, "-m", "parshall", "check", suite, orders, *options)
    print(f"{json.loads(report.read_text())['checks'][0]['message']}")
    print(f"  {seconds:.0f} s, with a peak of {peak:.0f} MB for the whole process")


def main() -> None:
    parser = orders_parser(__doc__, rounds=5)
    parser.add_argument("--memory-limit")
    arguments = parser.parse_args()
    orders = ORDERS.generated(arguments.folder, arguments.rows)
    if arguments.memory_limit:
        return measure_limited(orders, arguments.memory_limit)
    compare("A copy in the same order", orders, copy_of(orders, "copy"), arguments.rounds)
    shuffled = copy_of(orders, "shuffled", "ORDER BY hash(order_id)")
    return compare("A shuffled copy", orders, shuffled, arguments.rounds)


if __name__ == "__main__":
    main()
