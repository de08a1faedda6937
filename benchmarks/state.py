"""Times a run with 100 files kept and one added, beside a full run, and compares the answers."""

import math
import statistics
import sys
import tempfile
import time
from pathlib import Path

import pyarrow.csv
import pyarrow.parquet as pq

import parshall
from orders import ORDERS, order_rows
from timing import parser_of
from workload import suite_of

_KEPT = 100
_SUITE = suite_of(ORDERS.thirty)


def write_day(folder: Path, day: int, rows: int, extension: str) -> None:
    write = pq.write_table if extension == "parquet" else pyarrow.csv.write_csv
    write(order_rows(day * rows, rows), folder / f"{day:04}.{extension}")


def require_agreement(kept: parshall.Report, full: parshall.Report) -> None:
    for ours, theirs in zip(kept.checks, full.checks, strict=True):
        both_floats = isinstance(ours.value, float) and isinstance(theirs.value, float)
        is_close = both_floats and math.isclose(ours.value, theirs.value, rel_tol=1e-9)  # type: ignore[arg-type]
        if ours.status == "error" or not (ours == theirs or is_close):
            sys.exit(f"with the state: {ours}\nin full: {theirs}")


def measure(folder: Path, rows: int, rounds: int, extension: str) -> None:
    data, state = folder / "data", folder / "state"
    data.mkdir()
    for day in range(_KEPT):
        write_day(data, day, rows, extension)
    parshall.check(data, _SUITE, state=state)
    seconds: dict[str, list[tuple[float, float]]] = {"Full run": [], "With the state": []}
    for day in range(_KEPT, _KEPT + rounds):
        write_day(data, day, rows, extension)
        reports = []
        for times, kept in zip(seconds.values(), [None, state], strict=True):
            start, cpu = time.perf_counter(), time.process_time()
            reports.append(parshall.check(data, _SUITE, state=kept))
            times.append((time.perf_counter() - start, time.process_time() - cpu))
        require_agreement(reports[1], reports[0])
        if f"state: read 1 of {day + 1} files" not in reports[1].notes:
            sys.exit(f"it should have read one file: {reports[1].notes}")
    size = sum(path.stat().st_size for path in state.rglob("*.state"))
    print(f"\n{_KEPT} {extension} files of {rows:,} rows, and one more in each round")
    full = None
    for name, times in seconds.items():
        wall, cpu = map(statistics.median, zip(*times, strict=True))
        full = full or (wall, cpu)
        print(f"  {name:16} {wall:7.3f} s {wall / full[0]:7.1%}   CPU {cpu / full[1]:7.1%}")
    print(f"  The state takes {size / 1e6:.1f} MB")


def main() -> None:
    parser = parser_of(__doc__, rounds=7, rows=10_000_000)
    parser.epilog = "ROWS are those of all the kept files."
    parser.add_argument("--formats", nargs="+", default=["parquet", "csv"])
    arguments = parser.parse_args()
    for extension in arguments.formats:
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), arguments.rows // _KEPT, arguments.rounds, extension)


if __name__ == "__main__":
    main()
