import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from . import _core
from ._data import Data, load_data
from ._report import Report
from ._suite import Suite, load_suite

_MOST_THREADS = 1024


def check(data: Data, suite: Suite, *, threads: int | None = None) -> Report:
    """Runs a suite over the data, which is read once however many checks there are.

    `data` is a file, folder or glob, a list of them, or anything with `__arrow_c_stream__`.
    `suite` is the path of a YAML file, a dict of the same form, or a list of checks.

    Failed checks, and checks that could not be evaluated, are in the report. A suite that is wrong
    and data that cannot be read raise `parshall.Error`.
    """
    return run(data, suite, threads, None)


def explain(data: Data, suite: Suite) -> str:
    """What `check` would read and compute, for people. It scans no rows."""
    return _core.explain(load_suite(suite), load_data(data))[0]


def run(
    data: Data,
    suite: Suite,
    threads: int | None,
    on_progress: Callable[[int, float | None], None] | None,
) -> Report:
    if threads is not None and not 1 <= threads <= _MOST_THREADS:
        raise ValueError(f"threads must be from 1 to {_MOST_THREADS}, not {threads}")
    with _keeping_interrupts():
        return Report(*_core.run(load_suite(suite), load_data(data), threads or 0, on_progress))


@contextmanager
def _keeping_interrupts() -> Iterator[None]:
    """A Ctrl-C that lands in a stream's own code comes out of it as that stream's error."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    raised: list[BaseException] = []

    def remember(number: int, frame: FrameType | None) -> None:
        try:
            handler(number, frame)
        except BaseException as interrupt:
            raised.append(interrupt)
            raise

    signal.signal(signal.SIGINT, remember)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if raised:
            raise raised[0] from None
