"""Measures the peak memory of `parshall check` on the orders, and on ten times as many."""

import sys

from orders import ORDERS
from timing import orders_parser, peak_megabytes
from workload import write_suite


def main() -> None:
    arguments = orders_parser(__doc__).parse_args()
    print("Peak memory of `parshall check`, the whole process")
    for rows in (arguments.rows, 10 * arguments.rows):
        data, suite = ORDERS.generated(arguments.folder, rows), arguments.folder / "orders.yaml"
        write_suite(ORDERS.thirty, suite)
        peak = peak_megabytes(sys.executable, "-m", "parshall", "check", str(suite), str(data))
        print(f"  {rows:>13,} rows  {peak:.0f} MB")


if __name__ == "__main__":
    main()
