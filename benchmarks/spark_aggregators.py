"""Times a Python mean on Spark beside a grouped pandas_udf, and tries both on a skewed key."""

import argparse
import math
import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession
from pyspark.sql import functions as sf
from pyspark.sql.pandas.functions import pandas_udf

import parshall
from timing import take_turns


class Mean(parshall.Aggregator):
    bufferSchema = "sum double, count long"
    outputType = "double"

    def zero(self) -> Any:
        return (0.0, 0)

    def reduce(self, buffer: Any, values: Any) -> Any:
        return (buffer[0] + values[0], buffer[1] + 1)

    def merge(self, a: Any, b: Any) -> Any:
        return (a[0] + b[0], a[1] + b[1])

    def finish(self, buffer: Any) -> Any:
        return buffer[0] / buffer[1] if buffer[1] else None


def pandas_mean(values: pd.Series) -> float:
    return float(values.mean())


def start_spark(settings: dict[str, Any]) -> SparkSession:
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    quiet = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false"}
    settings = {**quiet, "spark.log.level": "OFF", "spark.sql.shuffle.partitions": 2, **settings}
    spark = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    parshall.attach(spark)
    return spark


def runs_over(
    spark: SparkSession, rows: int, key: str
) -> dict[str, Callable[[], dict[int, float]]]:
    frame = spark.range(0, rows, 1, 2).selectExpr(f"{key} AS k", "id % 977 / 8 AS v")

    def run(mean: Any) -> dict[int, float]:
        return {row[0]: row[1] for row in frame.groupBy("k").agg(mean(frame.v)).collect()}

    return {
        "parshall, Python reduce": partial(run, parshall.udaf(Mean())),
        "grouped pandas_udf": partial(run, pandas_udf(pandas_mean, "double")),  # type: ignore[call-overload]
        "Spark's avg": partial(run, sf.avg),
    }


def require_equal(name: str, found: dict[int, float], expected: dict[int, float]) -> None:
    if found.keys() != expected.keys() or not all(
        math.isclose(found[key], expected[key]) for key in expected
    ):
        sys.exit(f"{name} gives other means than Spark's avg")


def time_groups(rows: int, rounds: int) -> None:
    spark = start_spark({})
    for groups in (10, 1_000, 20_000):
        runs = runs_over(spark, rows, f"pmod(hash(id), {groups})")
        answers = {name: run() for name, run in runs.items()}
        for name, answer in answers.items():
            require_equal(name, answer, answers["Spark's avg"])
        take_turns(f"{rows:,} rows in {groups:,} groups", runs, rounds)
    spark.stop()


def try_skew(rows: int, megabytes: int) -> None:
    """Spark limits a worker's address space, so allocators must not reserve more than they use."""
    frugal = {"ARROW_DEFAULT_MEMORY_POOL": "system", "MALLOC_ARENA_MAX": 1, "OMP_NUM_THREADS": 1}
    settings = {f"spark.executorEnv.{name}": value for name, value in frugal.items()}
    spark = start_spark({**settings, "spark.executor.pyspark.memory": f"{megabytes}m"})
    print(f"\nNine rows in ten have one key, and a Python worker may have {megabytes} MB")
    # The small run shows that the limit alone stops neither.
    for size in (10_000, rows):
        runs = runs_over(spark, size, "if(id % 10 = 0, id % 1000, -1)")
        expected = runs.pop("Spark's avg")()
        for name, run in runs.items():
            try:
                require_equal(name, run(), expected)
                outcome = "finishes"
            except PySparkException as error:
                if "MemoryError" not in str(error):
                    raise
                outcome = "runs out of memory"
            print(f"  {name:28} {size:11,} rows: {outcome}", flush=True)
    spark.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--skewed-rows", type=int, default=20_000_000)
    parser.add_argument("--worker-megabytes", type=int, default=400)
    options = parser.parse_args()
    time_groups(options.rows, options.rounds)
    try_skew(options.skewed_rows, options.worker_megabytes)


if __name__ == "__main__":
    main()
