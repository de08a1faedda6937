"""What the benchmarks share."""

import argparse
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path

# A child inherits its parent's peak, so a small process starts the one that is measured.
_PEAK_OF_CHILD = (
    "import resource, subprocess, sys; "
    "assert subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode in (0, 1); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def orders_parser(description: str | None, rounds: int) -> argparse.ArgumentParser:
    """The options of a benchmark over a generated orders table."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--rows", type=int, default=10_000_000)
    parser.add_argument("--rounds", type=int, default=rounds)
    parser.add_argument("--folder", type=Path, default=Path("build/benchmarks"))
    return parser


def take_turns(title: str, runs: Mapping[str, Callable[[], object]], rounds: int) -> None:
    """Prints the medians. Turns spread a slow spell of the machine over all the runs."""
    seconds: dict[str, list[float]] = {name: [] for name in runs}
    for _ in range(rounds):
        for name, run in runs.items():
            start = time.perf_counter()
            run()
            seconds[name].append(time.perf_counter() - start)
    print(f"\n{title}")
    first = statistics.median(next(iter(seconds.values())))
    for name, times in seconds.items():
        median = statistics.median(times)
        spread = f"({min(times):.3f} to {max(times):.3f})"
        print(
            f"  {name:28} {median:7.3f} s {spread}  {median / first:5.2f} x the first", flush=True
        )


def peak_megabytes(*command: str) -> float:
    peak = int(subprocess.check_output([sys.executable, "-c", _PEAK_OF_CHILD, *command]))
    return peak / (1e6 if sys.platform == "darwin" else 1e3)
