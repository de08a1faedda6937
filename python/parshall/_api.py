from collections.abc import Callable, Mapping

from . import _core
from ._aggregator import Aggregator, UserDefinedAggregate, to_register
from ._data import Data, load_data
from ._frame import Frame
from ._report import Report
from ._running import keeping_interrupts, threads_of
from ._suite import Suite, load_suite

Aggregators = Mapping[str, Aggregator | UserDefinedAggregate]


def check(
    data: Data, suite: Suite, *, threads: int | None = None, aggregators: Aggregators | None = None
) -> Report:
    """Runs a suite over the data, which is read once however many checks there are.

    `data` is a file, folder or glob, a list of them, a Frame, or anything with
    `__arrow_c_stream__`. `suite` is the path of a YAML file, a dict of the same form, or a list of
    checks. Its expressions may call `aggregators`, and those of a Frame's session, by name.

    Failed checks, and checks that could not be evaluated, are in the report. A suite that is wrong
    and data that cannot be read raise `parshall.Error`.
    """
    return run(data, suite, threads, None, aggregators)


def explain(data: Data, suite: Suite, *, aggregators: Aggregators | None = None) -> str:
    """What `check` would read and compute, for people. It scans no rows."""
    return _core.explain(_load(suite, data, aggregators), load_data(data))[0]


def run(
    data: Data,
    suite: Suite,
    threads: int | None,
    on_progress: Callable[[int, float | None], None] | None,
    aggregators: Aggregators | None = None,
) -> Report:
    count = threads_of(threads)
    with keeping_interrupts():
        loaded = _load(suite, data, aggregators)
        return Report(*_core.run(loaded, load_data(data), count, on_progress))


def _load(suite: Suite, data: Data, aggregators: Aggregators | None) -> _core.Suite:
    loaded = load_suite(suite)
    of_session = data._session.udf._aggregators if isinstance(data, Frame) else {}
    for name, aggregator in {**of_session, **(aggregators or {})}.items():
        loaded.register(name, to_register(aggregator))
    return loaded
