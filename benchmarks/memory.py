"""Measures the peak memory of `parshall check` on the orders, and on ten times as many."""

import sys

from orders import ORDERS
from timing import orders_parser, usage_of
from workload import write_suite


def main() -> None:
    arguments = orders_parser(__doc__).parse_args()
    print("Peak memory of `parshall check`, the whole process")
    for rows in (arguments.rows, 10 * arguments.rows):
        data, suite = ORDERS.generated(arguments.folder, rows), arguments.folder / "orders.yaml"
        write_suite(ORDERS.thirty, suite)
        _, peak = usage_of(sys.executable, "-m", "parshall", "check", suite, data)
        print(f"  {rows:>13,} rows  {peak:.0f} MB")


if __name__ == "__main__":
    main()
