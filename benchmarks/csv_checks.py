"""Times the orders suite from CSV beside DuckDB, and compares every answer."""

from functools import partial
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import csv

from orders import ORDERS
from timing import orders_parser, take_turns
from workload import require_agreement, with_duckdb, with_parshall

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


def main() -> None:
    parser = orders_parser(__doc__, rounds=5)
    parser.add_argument("--table", type=Path, help="an orders table to use, not a generated one")
    arguments = parser.parse_args()

    table = arguments.table or ORDERS.generated(arguments.folder, arguments.rows)
    print(f"{pq.read_metadata(table).num_rows:,} rows, {pa.cpu_count()} cores")
    print(f"DuckDB {duckdb.__version__}, Arrow {pa.__version__}")
    for quoting, title in _QUOTING.items():
        path = as_csv(table, arguments.folder, quoting)
        runs = {
            "Parshall": partial(with_parshall, str(path), ORDERS.thirty),
            "DuckDB": partial(with_duckdb, str(path), ORDERS.thirty),
        }
        require_agreement({name: run() for name, run in runs.items()}, ORDERS.thirty, str(table))
        take_turns(
            f"From {path.stat().st_size / 1e6:.0f} MB of CSV {title}", runs, arguments.rounds
        )


if __name__ == "__main__":
    main()
