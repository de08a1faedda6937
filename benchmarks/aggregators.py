"""Times a user's mean by group beside the built-in means, and compares every answer."""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa

import parshall
from timing import parser_of, take_turns, usage_of

_PLUGIN = Path(__file__).parents[1] / "build/dev/examples/libmean_plugin.so"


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


class BatchMean(Mean):
    def reduce_batch(self, buffer: Any, arrays: Any) -> Any:
        return (buffer[0] + float(arrays[0].to_numpy().sum()), buffer[1] + len(arrays[0]))


def bare_loop(keys: list[int], values: list[float]) -> dict[int, float]:
    mean = Mean()
    reduce, zero = mean.reduce, mean.zero()
    buffers: dict[int, Any] = {}
    for key, value in zip(keys, values, strict=True):
        buffers[key] = reduce(buffers.get(key, zero), (value,))
    return {key: mean.finish(buffer) for key, buffer in buffers.items()}


def _sorted(result: Any) -> np.ndarray[Any, Any]:
    if isinstance(result, dict):
        result = pa.table({"k": list(result), "mean": list(result.values())})
    table = pa.table(result).sort_by("k")
    return np.array([table["k"], table.drop_columns("k")[0]])


def compare(title: str, runs: dict[str, Callable[[], Any]], rounds: int) -> dict[str, float]:
    answers = {name: _sorted(run()) for name, run in runs.items()}
    ours = next(iter(answers.values()))
    for name, theirs in answers.items():
        if not np.allclose(ours, theirs, rtol=1e-9, atol=0):
            sys.exit(f"{title}: {name} gives other means")
    return take_turns(title, runs, rounds)


def keyed_values(rows: int, groups: int) -> pa.Table:
    chance = np.random.default_rng(0)
    return pa.table({"k": chance.integers(groups, size=rows), "v": chance.random(rows)})


def mean_by_key(table: pa.Table, mean: Callable[[str], parshall.Column]) -> pa.Table:
    return parshall.Session().from_arrow(table).groupBy("k").agg(mean("v")).toArrow()


def time_groups(rows: int, groups: int, rounds: int, python_rounds: int) -> None:
    table = keyed_values(rows, groups)
    ours = partial(mean_by_key, table)
    connection = duckdb.connect()
    connection.register("t", table)
    frame = pl.DataFrame(table)

    def polars(engine: Any) -> pl.DataFrame:
        return frame.lazy().group_by("k").agg(pl.col("v").mean()).collect(engine=engine)

    native: dict[str, Callable[[], Any]] = {
        "Parshall, a C++ Mean": partial(ours, parshall.load_udaf(_PLUGIN, "mean")),
        "Parshall, avg": partial(ours, parshall.functions.avg),
        "DuckDB": lambda: pa.table(connection.sql("SELECT k, avg(v) FROM t GROUP BY k")),
        "Polars": partial(polars, "in-memory"),
        "Polars, streaming": partial(polars, "streaming"),
        "pyarrow": lambda: table.group_by("k").aggregate([("v", "mean")]),
    }
    compare(f"{groups:,} groups, native", native, rounds)
    if not python_rounds:
        return
    interpreted: dict[str, Callable[[], Any]] = {
        "Parshall, a Python Mean": partial(ours, parshall.udaf(Mean())),
        "A bare loop": partial(bare_loop, table["k"].to_pylist(), table["v"].to_pylist()),
    }
    compare(f"{groups:,} groups, reduce", interpreted, python_rounds)
    if groups > 10_000:
        return
    pandas = table.to_pandas()
    batched: dict[str, Callable[[], Any]] = {
        "Parshall, reduce_batch": partial(ours, parshall.udaf(BatchMean())),
        "pandas groupby().apply": lambda: (
            pandas.groupby("k")["v"].apply(lambda v: v.to_numpy().sum() / len(v)).reset_index()
        ),
    }
    compare(f"{groups:,} groups, by batch", batched, rounds)


def stream_through(rows: int, groups: int, language: str) -> None:
    """The rows are made as they are read, so the peak is the aggregation's own."""

    def batches() -> Iterator[pa.RecordBatch]:
        for start in range(0, rows, 100_000):
            keys = np.arange(start, start + 100_000) % groups
            yield pa.record_batch({"k": keys, "v": keys * 0.5})

    stream = pa.RecordBatchReader.from_batches(next(batches()).schema, batches())
    mean = parshall.udaf(Mean()) if language == "Python" else parshall.load_udaf(_PLUGIN, "mean")
    frame = parshall.Session(memory_limit="512MB").from_arrow(stream)
    means = frame.groupBy("k").agg(mean("v").alias("mean"))
    if means.filter("mean = k * 0.5").count() != groups:
        os.abort()


def main() -> None:
    parser = parser_of(__doc__, rounds=7, rows=10_000_000)
    parser.add_argument("--python-rounds", type=int, default=3, help="0 leaves out all Python")
    parser.add_argument("--stream", nargs=3, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.stream:
        rows, groups, language = arguments.stream
        return stream_through(int(rows), int(groups), language)

    print(f"{arguments.rows:,} rows, {pa.cpu_count()} cores")
    for groups in (1000, arguments.rows // 5):
        time_groups(arguments.rows, groups, arguments.rounds, arguments.python_rounds)
    print("\nPeak memory of the whole process, with memory_limit 512 MB")
    for rows, groups in [(100_000, 1), (10 * arguments.rows, 1), (2 * arguments.rows,) * 2]:
        for language in ("C++", "Python")[: 1 + bool(arguments.python_rounds)]:
            _, peak = usage_of(sys.executable, __file__, "--stream", rows, groups, language)
            work = f"{rows:>11,} rows in {groups:>10,} groups, {language:6}"
            print(f"  {work} {peak:4.0f} MB", flush=True)
    return None


if __name__ == "__main__":
    main()
