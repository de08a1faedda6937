"""The speed table's lines for the whole process of `parshall check` on a small file."""

import compileall
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import parshall
from orders import ORDERS
from targets import Line, within
from timing import take_turns
from workload import write_suite

_EXAMPLES = Path(__file__).parents[1] / "examples"
_FLOOR = 'python -c "import pyarrow"'


def _check(suite: Path, data: Path) -> None:
    """Both files have faults, so a run that judged them has exit status 1."""
    command: list[Path | str] = [Path(sys.executable).with_name("parshall"), "check", suite, data]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 1 or "rows in 1 scan" not in done.stdout:
        sys.exit(f"{data} was not checked:\n{done.stdout}{done.stderr}")


def start_up(folder: Path, rounds: int) -> Iterator[Line]:
    # pip does this as it installs, but not for an editable package.
    compileall.compile_dir(Path(parshall.__file__).parent, quiet=1)
    data, suite = ORDERS.generated(folder, 10_000), folder / "orders.yaml"
    write_suite(ORDERS.thirty, suite)
    runs: dict[str, Callable[[], object]] = {
        _FLOOR: partial(subprocess.check_call, [sys.executable, "-c", "import pyarrow"]),
        "CSV": partial(_check, _EXAMPLES / "birdstrikes.yaml", _EXAMPLES / "birdstrikes.csv"),
        "Parquet": partial(_check, suite, data),
    }
    times = take_turns("The whole process, 10,000 rows", runs, 4 * rounds)
    for form in ("CSV", "Parquet"):
        yield within(
            f"parshall check, a small {form} file", times[form], _FLOOR, times[_FLOOR], 0.2
        )
