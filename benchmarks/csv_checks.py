"""Times the orders suite from CSV beside DuckDB, and compares every answer."""

from functools import partial
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import csv

from checks import compare, generated
from timing import orders_parser
from workload import ITEMS, SUITE, Answers, with_parshall

# Writers differ: DuckDB and pandas quote a cell only if they must, and Arrow and R every string.
_QUOTING = {"none": "without quotes", "needed": "with its strings in quotes"}


def as_csv(table: Path, folder: Path, quoting: str) -> Path:
    path = folder / f"{table.stem}-{quoting}.csv"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        source, unfinished = pq.ParquetFile(table), path.with_suffix(".unfinished")
        options = csv.WriteOptions(quoting_style=quoting)
        with csv.CSVWriter(unfinished, source.schema_arrow, write_options=options) as writer:
            for batch in source.iter_batches():
                writer.write(batch)
        unfinished.rename(path)
    return path


def with_duckdb(path: str) -> Answers:
    table = duckdb.connect().read_csv(path)
    (row,) = table.aggregate(", ".join(item.sql for item in ITEMS.values())).fetchall()
    return dict(zip(ITEMS, row, strict=True))


def main() -> None:
    parser = orders_parser(__doc__, rounds=5)
    parser.add_argument("--table", type=Path, help="an orders table to use, not a generated one")
    arguments = parser.parse_args()

    table = arguments.table or generated(arguments.folder, arguments.rows)
    customers = pq.read_table(table, columns=["customer_id"])["customer_id"]
    print(f"{len(customers):,} rows, {len(SUITE['checks'])} checks, {pa.cpu_count()} cores")
    print(f"DuckDB {duckdb.__version__}, Arrow {pa.__version__}")
    for quoting, title in _QUOTING.items():
        path = as_csv(table, arguments.folder, quoting)
        compare(
            f"From {path.stat().st_size / 1e6:.0f} MB of CSV {title}",
            {
                "Parshall": partial(with_parshall, str(path)),
                "DuckDB": partial(with_duckdb, str(path)),
            },
            arguments.rounds,
            len(customers.drop_null().unique()),
        )


if __name__ == "__main__":
    main()
