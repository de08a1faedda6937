from collections.abc import Callable
from typing import Any

from . import _core
from ._attach import is_spark, require_pyspark
from ._data import Data, load_data
from ._errors import Error
from ._frame import Frame
from ._portable_suite import Aggregators, build
from ._report import Report
from ._running import keeping_interrupts, threads_of
from ._suite import Suite, read_suite


def check(
    data: Data,
    suite: Suite,
    *,
    threads: int | None = None,
    aggregators: Aggregators | None = None,
    spark: Any = None,
) -> Report:
    """Runs a suite over the data, which is read once however many checks there are.

    `data` is a file, folder or glob, a list of them, a Frame, a Spark DataFrame, or anything with
    `__arrow_c_stream__`. With a SparkSession as `spark`, its workers read the files. `suite` is the
    path of a YAML file, a dict of the same form, or a list of checks. Its expressions may call
    `aggregators`, and those of a Frame's session, by name.

    Failed checks, and checks that could not be evaluated, are in the report. A suite that is wrong
    and data that cannot be read raise `parshall.Error`.
    """
    if spark is None and not is_spark(data):
        return run(data, suite, threads, None, aggregators)
    require_pyspark()
    from .spark._checks import check_files, check_frame

    if threads is not None:
        raise Error("threads is for a run without Spark, which has its own settings", "suite")
    if is_spark(data):
        return check_frame(data, read_suite(suite), aggregators or {})
    if not is_spark(spark) or hasattr(data, "__arrow_c_stream__"):
        raise TypeError("spark= takes a SparkSession, and then the data must be paths")
    return check_files(spark, load_data(data), read_suite(suite), aggregators or {})


def explain(data: Data, suite: Suite, *, aggregators: Aggregators | None = None) -> str:
    """What `check` would read and compute, for people. It scans no rows."""
    if is_spark(data):
        from .spark._checks import explain_frame

        return explain_frame(data, _load(suite, data, aggregators))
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
    of_session = data._session.udf._aggregators if isinstance(data, Frame) else {}
    return build(read_suite(suite), {**of_session, **(aggregators or {})})
