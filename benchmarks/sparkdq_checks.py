"""Times one SparkDQ config in SparkDQ, with its summary, and in Parshall; compares every answer."""

import sys
from collections.abc import Callable
from typing import Any

from sparkdq.engine import BatchDQEngine
from sparkdq.management import CheckSet

import parshall
from spark_checks import orders_on_spark
from timing import take_turns
from workload import Answers

_COLUMNS = "order_id customer_id status country sku email quantity price discount ordered_at"
_STATUSES = ["new", "paid", "packed", "shipped", "returned"]
_FIGURES = ("actual_row_count", "actual_ratio")


def _between(column: str, low: float, high: float) -> dict[str, Any]:
    bounds = {"min-value": low, "max-value": high, "inclusive": [True, True]}
    return {"check": "numeric-between-check", "columns": [column], **bounds}


def _regex(column: str, pattern: str) -> dict[str, Any]:
    return {"check": "regex-match-check", "column": column, "pattern": pattern}


# The orders suite, as far as SparkDQ can say it. The aggregate checks pass, as one that failed
# would fail every row, and Spark would then drop the row checks from the summary.
_CHECKS: dict[str, dict[str, Any]] = {
    "rows": {"check": "row-count-min-check", "min-count": 1},
    **{f"null_{name}": {"check": "null-check", "columns": [name]} for name in _COLUMNS.split()},
    "quantity_range": _between("quantity", 1, 40),
    "price_range": {**_between("price", 0.01, 1000), "severity": "warning"},
    "discount_range": _between("discount", 0, 0.1),
    "status_known": {"check": "is-contained-in-check", "allowed-values": {"status": _STATUSES}},
    "sku_shape": _regex("sku", "^SKU-[0-9]{5}$"),
    "email_shape": _regex("email", r"^[^@ ]+@[^@ ]+\.[a-z]+$"),
    "country_length": {
        "check": "string-length-between-check",
        "column": "country",
        "min-length": 2,
        "max-length": 2,
    },
    "order_value": {
        "check": "column-less-than-check",
        "column": "price",
        "limit": "20000 / quantity",
    },
    "email_filled": {"check": "completeness-ratio-check", "column": "email", "min-ratio": 0.9},
}
CONFIG = [{"check-id": name, **check} for name, check in _CHECKS.items()]


def _run_sparkdq(frame: Any) -> Any:
    checks = CheckSet()
    checks.add_checks_from_dicts(CONFIG)
    return BatchDQEngine(checks).run_batch(frame)


def _answers_of_sparkdq(frame: Any) -> Answers:
    """Its summary has no count for each check, so this is one more action, and is not timed."""
    result = _run_sparkdq(frame)
    answers = {
        done.check_id: next(done.metrics[name] for name in _FIGURES if name in done.metrics)
        for done in result.aggregate_results
    }
    flags = [f"count_if({name}) AS {name}" for name in _CHECKS if name not in answers]
    return {**answers, **result.df.selectExpr(*flags).first().asDict()}


def main() -> None:
    with orders_on_spark(__doc__) as (spark, path, rounds):
        ours: dict[str, Callable[[], parshall.Report]] = {
            "Parshall, from a DataFrame": lambda: parshall.check(spark.read.parquet(path), CONFIG),
            "Parshall, from files": lambda: parshall.check(path, CONFIG, spark=spark),
        }
        expected = _answers_of_sparkdq(spark.read.parquet(path))
        for engine, run in ours.items():
            for check in run().checks:
                value = check.value if check.failed_rows is None else check.failed_rows
                if value != expected[check.id]:
                    sys.exit(f"{check.id}: {engine} gives {value}, SparkDQ {expected[check.id]}")
        theirs = {
            "SparkDQ, with summary()": lambda: _run_sparkdq(spark.read.parquet(path)).summary()
        }
        take_turns(f"A SparkDQ config of {len(CONFIG)} checks", {**theirs, **ours}, rounds)


if __name__ == "__main__":
    main()
