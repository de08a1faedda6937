"""Measures `parshall check` at ten times the rows, columns, files, row groups and checks.

Time and peak memory are the whole process's, from reading the YAML to writing the report. Growth
is of what a run takes beyond a run of one check over one row, so 10 is linear.
"""

import argparse
import json
import statistics
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from items import Items, between, in_set, length, metric, not_null, row_count
from many_checks import with_more_checks
from orders import COLUMNS, ORDERS, order_rows
from timing import Usage, usage_of
from workload import write_suite

# Writes the data for a size into an empty folder, and gives the checks.
Case = Callable[[Path, int], Items]


def _write(table: pa.Table, folder: Path, name: str, form: str) -> None:
    path = folder / f"{name}.{form}"
    if form == "parquet":
        pq.write_table(table, path)
    elif form == "csv":
        pyarrow.csv.write_csv(table, path)
    else:
        with path.open("w") as file:
            for batch in table.to_batches(10_000):
                file.writelines(json.dumps(row, default=str) + "\n" for row in batch.to_pylist())


def _rows(form: str, folder: Path, rows: int) -> Items:
    _write(order_rows(0, rows), folder, "orders", form)
    return ORDERS.thirty


def _columns(form: str, folder: Path, count: int) -> Items:
    """Integers, floats and text in turn, with one check for each column."""
    random = np.random.default_rng(0)
    columns, items = {}, {}
    for number in range(count):
        name = f"column_{number}"
        values = pa.array(random.integers(100, size=1000), mask=random.random(1000) < 0.01)
        columns[name], items[name] = [
            (values, between(name, 0, 98)),
            (pa.array(random.random(1000).round(3)), metric(f"avg({name})")),
            (values, not_null(name)),
            (pa.array(random.choice(["a", "bb", "ccc"], 1000)), in_set(name, ("a", "bb"))),
            (pa.array(random.choice(["a", "bb", "ccc"], 1000)), length(name, 1, 3)),
        ][number % 5]
    _write(pa.table(columns), folder, "wide", form)
    return items


def _files(form: str, folder: Path, count: int) -> Items:
    table = order_rows(0, 100 * count)
    for number in range(count):
        _write(table.slice(100 * number, 100), folder, f"orders-{number}", form)
    return ORDERS.thirty


def _row_groups(folder: Path, count: int) -> Items:
    pq.write_table(order_rows(0, 100 * count), folder / "orders.parquet", row_group_size=100)
    return ORDERS.thirty


def _checks(folder: Path, count: int) -> Items:
    _write(order_rows(0, 100_000), folder, "orders", "parquet")
    return with_more_checks(ORDERS.thirty, COLUMNS, count)


def _nothing(folder: Path, rows: int) -> Items:
    _write(order_rows(0, rows), folder, "orders", "parquet")
    return {"rows": row_count()}


_FORMS = ("parquet", "csv", "jsonl")
_CASES: dict[str, tuple[Case, int]] = {
    "rows-parquet": (partial(_rows, "parquet"), 1_000_000),
    "rows-csv": (partial(_rows, "csv"), 300_000),
    "rows-jsonl": (partial(_rows, "jsonl"), 100_000),
    **{f"columns-{form}": (partial(_columns, form), 500) for form in _FORMS},
    **{f"files-{form}": (partial(_files, form), 300) for form in _FORMS},
    "row-groups": (_row_groups, 1000),
    "checks": (_checks, 300),
}


def _measure(case: Case, size: int, rounds: int) -> Usage:
    with tempfile.TemporaryDirectory() as temporary:
        suite, data = Path(temporary, "suite.yaml"), Path(temporary, "data")
        data.mkdir()
        write_suite(case(data, size), suite)
        command = [sys.executable, "-m", "parshall", "check", str(suite), str(data)]
        usages = [usage_of(*command) for _ in range(rounds)]
    return Usage(*map(statistics.median, zip(*usages, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=_CASES, default=list(_CASES))
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()

    least = _measure(_nothing, 1, 3 * arguments.rounds)
    print(f"One check of one row takes {least.seconds:.2f} s and {least.megabytes:.0f} MB\n")
    print("| Ten times the | From | Time | Growth | Peak memory | Growth |\n" + "|---" * 6 + "|")
    for name in arguments.only:
        case, size = _CASES[name]
        small, large = (_measure(case, times * size, arguments.rounds) for times in (1, 10))
        cells = [name, f"{size:,}"]
        for base, one, ten, form in zip(
            least, small, large, ("{:.2f} s", "{:.0f} MB"), strict=True
        ):
            growth = f"{(ten - base) / (one - base):.1f}" if one > 1.05 * base else ""
            cells += [f"{form.format(one)} to {form.format(ten)}", growth]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
