"""A Python mean by group, compiled and interpreted."""

import importlib
import time
from collections.abc import Callable, Iterator
from functools import partial

import pyarrow as pa

import parshall
from aggregators import Mean, compare, keyed_values, mean_by_key
from targets import Line, faster


def _seconds(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def compiled_mean(rows: int, rounds: int) -> Iterator[Line]:
    table = keyed_values(rows, groups=1000)
    importing = _seconds(lambda: importlib.import_module("numba"))
    compiling = _seconds(lambda: mean_by_key(table[:2], parshall.udaf(Mean(), compile=True)))
    runs: dict[str, Callable[[], pa.Table]] = {
        "compiled": partial(mean_by_key, table, parshall.udaf(Mean(), compile=True)),
        "interpreted": partial(mean_by_key, table, parshall.udaf(Mean())),
    }
    seconds = compare("A Python mean of 1,000 groups", runs, rounds)
    yield faster("A Python mean with compile=True", seconds.pop("compiled"), seconds, 20)
    yield Line("  compiling it, once in a process", compiling, "import numba", importing, "")
