"""What an accumulator adds to its UDF on Spark: python benchmarks/spark_accumulators.py"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pandas as pd
from pyspark.sql import DataFrame, functions
from pyspark.sql.pandas.functions import pandas_udf

import parshall
from timing import local_spark, parser_of, take_turns

Add = Callable[[int], None] | None


def by_row(frame: DataFrame, add: Add, *, arrow: bool) -> DataFrame:
    def parse(text: str) -> float | None:
        try:
            return float(text)
        except ValueError:
            if add:
                add(1)
            return None

    return frame.select(functions.udf(parse, "double", useArrow=arrow)("raw").alias("v"))


def by_series(frame: DataFrame, add: Add) -> DataFrame:
    def parse(texts: pd.Series) -> pd.Series:
        numbers = pd.to_numeric(texts, errors="coerce")
        if add:
            add(int(numbers.isna().sum()))
        return numbers

    udf: Any = pandas_udf
    return frame.select(udf(parse, "double")("raw").alias("v"))


def by_partition(frame: DataFrame, add: Add) -> DataFrame:
    def parse(batches: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        for batch in batches:
            numbers = pd.to_numeric(batch["raw"], errors="coerce")
            if add:
                add(int(numbers.isna().sum()))
            yield numbers.to_frame("v")

    return frame.mapInPandas(parse, "v double")


def write(frame: DataFrame) -> None:
    frame.write.format("noop").mode("overwrite").save()


def measure(spark: Any, rows: int, rounds: int) -> None:
    parshall.attach(spark)
    texts = spark.range(0, rows, 1, 2).selectExpr("if(id % 10 = 0, 'x', string(id)) raw")
    kinds: dict[str, Callable[[DataFrame, Add], DataFrame]] = {
        "udf, pickled": partial(by_row, arrow=False),
        "udf, through Arrow": partial(by_row, arrow=True),
        "pandas_udf": by_series,
        "mapInPandas": by_partition,
    }
    for title, parsed in kinds.items():
        bad = spark.accumulator("bad")
        runs = {
            "alone": partial(write, parsed(texts, None)),
            "with an accumulator": partial(write, parsed(texts, bad.add)),
        }
        for warm in runs.values():
            warm()
        take_turns(f"{title}, {rows:,} rows, a tenth of them bad", runs, rounds)
        assert bad.last == len(range(0, rows, 10))


def main() -> None:
    options = parser_of(__doc__, rounds=5, rows=5_000_000).parse_args()
    with local_spark() as spark:
        measure(spark, options.rows, options.rounds)


if __name__ == "__main__":
    main()
