from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal

from parshall._report.report import Report
from parshall._sources.data import Data, Path
from parshall._suite.portable import Aggregators
from parshall._suite.suite import Suite
from .history import evaluate_with_history
from .outputs import with_outputs
from .run import References, Time, prepare
from .state import state_options


def check(
    data: Data | None,
    suite: Suite,
    *,
    threads: int | None = None,
    aggregators: Aggregators | None = None,
    spark: Any = None,
    params: Mapping[str, object] | None = None,
    refs: References | None = None,
    now: Time | None = None,
    samples: int = 3,
    memory_limit: int | str | None = None,
    spill_directory: Path | None = None,
    state: Path | None = None,
    partition: object = None,
    scope: Literal["partition", "all"] = "partition",
    history: Path | None = None,
    dataset: str | None = None,
    passed: Path | None = None,
    failed: Path | None = None,
    overwrite: bool = False,
) -> Report:
    """Runs a suite over the data, which is read once however many checks there are.

    `data` is a file, folder or glob, a list of them, a Delta or Iceberg table, a database table's
    address, a Frame, a Spark DataFrame, a pyarrow Dataset or Scanner, a Polars LazyFrame, an ADBC
    cursor, or anything with `__arrow_c_stream__`. With a SparkSession as `spark`, its workers read
    the files. `suite` is the path of a YAML file, lines of YAML, a dict of the same form, or a list
    of checks. Its expressions may call `aggregators`, and those of a Frame's session, by name, and
    use `params` as `:name`. `refs` are the other tables and the profiles that its checks name.

    `state` is a folder or a store's URL that keeps what was measured, for each file or under the
    name `partition`. With `scope="all"` every kept partition is judged, and `data` may then be
    None. `history` is a SQLite file or a `postgresql://` URL that keeps each run's metrics, under
    the name `dataset`.
    `passed` and `failed` are files or folders to write those rows to, as `split` parts them. The
    passed rows are not written if the run fails, and nothing is replaced without `overwrite`.

    Failed checks, and checks that could not be evaluated, are in the report, which is then false.
    `report["id"]` is the result of the check with that id, or a KeyError if there is none.
    A suite that is wrong and data that cannot be read raise `parshall.Error`.
    """
    run = prepare(
        data,
        suite,
        threads=threads,
        aggregators=aggregators,
        spark=spark,
        params=params,
        refs=refs,
        now=now,
        samples=samples,
        memory_limit=memory_limit,
        spill_directory=spill_directory,
    )
    run = replace(run, state=state_options(run, state, partition, scope))
    run = with_outputs(run, history, passed, failed, overwrite)
    return evaluate_with_history(run, history, dataset).report


def explain(
    data: Data,
    suite: Suite,
    *,
    aggregators: Aggregators | None = None,
    params: Mapping[str, object] | None = None,
    refs: References | None = None,
) -> str:
    """What `check` would read and compute, for people. It scans no rows."""
    return prepare(data, suite, aggregators=aggregators, params=params, refs=refs).explain()[0]
