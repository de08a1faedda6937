"""Times a Python mean on Spark beside a grouped pandas_udf, and tries both on a skewed key."""

import math
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
from pyspark import cloudpickle
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession
from pyspark.sql import functions as sf
from pyspark.sql.pandas.functions import pandas_udf

import aggregators
import parshall
from timing import local_spark, parser_of, take_turns

_SETTINGS = {"spark.log.level": "OFF", "spark.sql.shuffle.partitions": 2}

# A worker then need not import that module, nor the engines that it imports.
cloudpickle.register_pickle_by_value(aggregators)


def pandas_mean(values: pd.Series) -> float:
    return float(values.mean())


def runs_over(
    spark: SparkSession, rows: int, key: str
) -> dict[str, Callable[[], dict[int, float]]]:
    parshall.attach(spark)
    frame = spark.range(0, rows, 1, 2).selectExpr(f"{key} AS k", "id % 977 / 8 AS v")

    def run(mean: Any) -> dict[int, float]:
        return {row[0]: row[1] for row in frame.groupBy("k").agg(mean(frame.v)).collect()}

    return {
        "parshall, Python reduce": partial(run, parshall.udaf(aggregators.Mean())),
        "grouped pandas_udf": partial(run, pandas_udf(pandas_mean, "double")),  # type: ignore[call-overload]
        "Spark's avg": partial(run, sf.avg),
    }


def require_equal(name: str, found: dict[int, float], expected: dict[int, float]) -> None:
    if found.keys() != expected.keys() or not all(
        math.isclose(found[key], expected[key]) for key in expected
    ):
        sys.exit(f"{name} gives other means than Spark's avg")


def time_groups(spark: SparkSession, rows: int, rounds: int) -> None:
    for groups in (10, 1_000, 20_000):
        runs = runs_over(spark, rows, f"pmod(hash(id), {groups})")
        answers = {name: run() for name, run in runs.items()}
        for name, answer in answers.items():
            require_equal(name, answer, answers["Spark's avg"])
        take_turns(f"{rows:,} rows in {groups:,} groups", runs, rounds)


def limited_to(megabytes: int) -> dict[str, Any]:
    """Spark limits a worker's address space, so allocators must not reserve more than they use."""
    frugal = {"ARROW_DEFAULT_MEMORY_POOL": "system", "MALLOC_ARENA_MAX": 1, "OMP_NUM_THREADS": 1}
    settings = {f"spark.executorEnv.{name}": value for name, value in frugal.items()}
    return {**_SETTINGS, **settings, "spark.executor.pyspark.memory": f"{megabytes}m"}


def try_skew(spark: SparkSession, rows: int, megabytes: int) -> None:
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


def main() -> None:
    parser = parser_of(__doc__, rounds=3, rows=5_000_000)
    parser.add_argument("--skewed-rows", type=int, default=20_000_000)
    parser.add_argument("--worker-megabytes", type=int, default=400)
    options = parser.parse_args()
    with local_spark(_SETTINGS) as spark:
        time_groups(spark, options.rows, options.rounds)
    with local_spark(limited_to(options.worker_megabytes)) as spark:
        try_skew(spark, options.skewed_rows, options.worker_megabytes)


if __name__ == "__main__":
    main()
