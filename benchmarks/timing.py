"""What the benchmarks share."""

import argparse
import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

# A child inherits its parent's peak, so a small process starts the one that is measured.
_USAGE_OF_CHILD = """
import resource, subprocess, sys, time
start = time.perf_counter()
assert subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode in (0, 1)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Usage(NamedTuple):
    seconds: float
    megabytes: float


def parser_of(description: str | None, rounds: int, rows: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--rows", type=int, default=rows)
    if rounds:
        parser.add_argument("--rounds", type=int, default=rounds)
    return parser


def orders_parser(description: str | None, rounds: int = 0) -> argparse.ArgumentParser:
    """The options of a benchmark over a generated orders table."""
    parser = parser_of(description, rounds, rows=10_000_000)
    parser.add_argument("--folder", type=Path, default=Path("build/benchmarks"))
    return parser


def take_turns(
    title: str, runs: Mapping[str, Callable[[], object]], rounds: int, patience: float = math.inf
) -> dict[str, float]:
    """Prints and gives the medians. Turns spread a slow spell of the machine over all runs.

    A run that has taken `patience` seconds in all gets no more turns.
    """
    seconds: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(rounds):
        for name, run in runs.items():
            if sum(seconds[name]) > patience:
                continue
            start = time.perf_counter()
            run()
            seconds[name].append(time.perf_counter() - start)
    print(f"\n{title}")
    first = statistics.median(next(iter(seconds.values())))
    for name, times in seconds.items():
        median = statistics.median(times)
        spread = f"({min(times):.3f} to {max(times):.3f})"
        print(
            f"  {name:32} {median:8.4f} s {spread}  {median / first:5.2f} x the first", flush=True
        )
    return {name: statistics.median(times) for name, times in seconds.items()}


@contextmanager
def local_spark(settings: Mapping[str, Any] | None = None) -> Iterator[Any]:
    from pyspark.sql import SparkSession

    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    quiet = {"spark.ui.enabled": False, "spark.ui.showConsoleProgress": False}
    builder = SparkSession.builder.master("local[2]")
    spark = builder.config(map={**quiet, **(settings or {})}).getOrCreate()
    yield spark
    spark.stop()


def usage_of(*command: object) -> Usage:
    output = subprocess.check_output([sys.executable, "-c", _USAGE_OF_CHILD, *map(str, command)])
    seconds, peak = map(float, output.split())
    return Usage(seconds, peak / (1e6 if sys.platform == "darwin" else 1e3))
