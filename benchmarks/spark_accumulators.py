"""What an accumulator adds to its UDF on Spark: python benchmarks/spark_accumulators.py"""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pandas as pd
from pyspark.sql import DataFrame, SparkSession, functions
from pyspark.sql.pandas.functions import pandas_udf

import parshall
from timing import take_turns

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings: dict[str, Any] = {"spark.ui.enabled": False, "spark.ui.showConsoleProgress": False}
    spark: Any = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    parshall.attach(spark)
    texts = spark.range(0, options.rows, 1, 2).selectExpr("if(id % 10 = 0, 'x', string(id)) raw")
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
        take_turns(f"{title}, {options.rows:,} rows, a tenth of them bad", runs, options.rounds)
        assert bad.last == len(range(0, options.rows, 10))
    spark.stop()


if __name__ == "__main__":
    main()
