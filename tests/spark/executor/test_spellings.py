"""Workers read a column of decimal commas both respelled and as written, as the driver plans."""

import parshall
from helpers import Measured, write


def test_values_and_text_of_one_column(spark, tmp_path):
    path = write(tmp_path / "a.csv", "k;price\na;1.234,5\nb;2,25\n")
    suite = [Measured("sum(price)"), {"check": "matches", "column": "price", "pattern": r",\d\d$"}]
    parts = parshall.split(path, suite, spark=spark)
    assert [row.price for row in parts.failed.collect()] == ["1234.5"]
    total, matches = parshall.check(path, suite, spark=spark).checks
    assert (total.value, matches.failed_rows) == (1236.75, 1)
