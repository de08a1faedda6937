"""What the driver finds out about other writers' files holds on the workers too."""

from datetime import date

import parshall
from helpers import ROOT, Measured, write
from workbooks import workbook


def figures(spark, path, *exprs):
    checks = [Measured(expr, id=str(i)) for i, expr in enumerate(exprs)]
    return [check.value for check in parshall.check(path, checks, spark=spark).checks]


def test_the_chosen_sheet_and_null_folders_travel(spark, tmp_path):
    book = workbook(People=[["id", "name"], [1, "a"]], Orders=[["id", "price"], [3, 4], ["=1", 5]])
    for key in ("1", "NULL"):
        write(tmp_path / f"k={key}/a.xlsx", book)
    assert figures(spark, tmp_path, "sum(price)", "count(k)", "sum(id)") == [18, 2, None]


def test_old_dates_and_zones(spark):
    path = ROOT / "tests/data/writers/spark-los-angeles.orc"
    exprs = ["min(d)", "count_if(CAST(t AS BIGINT) * 1000000 + pmod(micros, 1000000) = micros)"]
    assert figures(spark, path, *exprs) == [date.min, 18]
