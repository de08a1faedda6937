"""Times checks of the elements of an array in Parquet beside DuckDB's exact queries."""

from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import parshall
from timing import orders_parser, take_turns

_GROUP = 1_000_000
_KINDS = ["book", "food", "toy", "tool"]

# Each check, its field, and the condition on an element.
_CHECKS: list[tuple[dict[str, object], str, str]] = [
    ({"check": "between", "min": 0, "max": 999}, "price", "x.price BETWEEN 0 AND 999"),
    ({"check": "not_null"}, "quantity", "x.quantity IS NOT NULL"),
    ({"check": "in_set", "values": _KINDS}, "kind", f"x.kind IN {tuple(_KINDS)}"),
    ({"check": "matches", "pattern": "^S[0-9]{5}$"}, "sku", "regexp_matches(x.sku, '^S[0-9]{5}$')"),
]


def baskets(folder: Path, rows: int) -> Path:
    """Three items in a row on average, of which a few fail each check."""
    path = folder / f"baskets-{rows}.parquet"
    if path.exists():
        return path
    random = np.random.default_rng(0)
    skus = pa.array([f"S{number:05}" if number else "unknown" for number in range(20_000)])
    groups = []
    for first in range(0, rows, _GROUP):
        offsets = np.cumsum([0, *random.integers(0, 7, min(_GROUP, rows - first))], dtype=np.int32)
        count = int(offsets[-1])
        fields = {
            "price": pa.array(random.integers(1, 100_000, count) / 100),
            "quantity": pa.array(random.integers(1, 10, count), mask=random.random(count) < 0.001),
            "kind": pa.array([*_KINDS * 250, "other"]).take(random.integers(0, 1001, count)),
            "sku": skus.take(random.integers(0, len(skus), count)),
        }
        items = pa.StructArray.from_arrays(list(fields.values()), list(fields))
        groups.append(pa.table({"items": pa.ListArray.from_arrays(offsets, items)}))
    folder.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.concat_tables(groups), path, row_group_size=_GROUP)
    return path


def compare(path: Path, checks: list[tuple[dict[str, object], str, str]], rounds: int) -> None:
    connection = duckdb.connect()
    connection.read_parquet(str(path)).create_view("baskets")
    suite = [{**check, "column": f"items[].{field}"} for check, field, _ in checks]
    verdicts = ", ".join(
        f"list_bool_and(list_transform(items, lambda x: {test})) AS {field}"
        for _, field, test in checks
    )
    counts = ", ".join(f"count({field}), count_if(NOT {field})" for _, field, _ in checks)
    query = f"SELECT {counts} FROM (SELECT {verdicts} FROM baskets)"

    def ours() -> object:
        results = parshall.check(path, suite).checks
        return tuple(n for result in results for n in (result.judged_rows, result.failed_rows))

    def theirs() -> object:
        return connection.execute(query).fetchall()[0]

    found = ours()
    if found != theirs():
        raise SystemExit(f"the answers differ for {suite}")
    names = ", ".join(str(check["check"]) for check in suite)
    take_turns(f"{names}: judged and failed {found}", {"Parshall": ours, "DuckDB": theirs}, rounds)


def main() -> None:
    arguments = orders_parser(__doc__, rounds=5).parse_args()
    path = baskets(arguments.folder, arguments.rows)
    for checks in [*([check] for check in _CHECKS), _CHECKS]:
        compare(path, checks, arguments.rounds)


if __name__ == "__main__":
    main()
