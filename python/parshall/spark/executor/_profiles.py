"""Profiles on Spark, by the tasks that checks use. Only partials come to the driver, never rows."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from parshall import _core
from parshall._base.pyspark import is_spark
from parshall._check.run import Run
from parshall._sources.data import load_data
from parshall.spark.compat._workers import Shipped
from ._checks import _read_rows, _read_shards, schema_of
from ._columns import checked
from ._outcomes import OUTCOME_DDL, partials_of


@dataclass(frozen=True)
class _Tasks:
    plan: bytes

    def new(self) -> _core.ProfileTask:
        return _core.ProfileTask(self.plan)


def profile_on_spark(run: Run) -> _core.Profile:
    if is_spark(run.data):
        return _core.profile_on_frame(schema_of(run.data), partial(_of_rows, run.data))
    return _core.profile_on_files(
        load_data(run.data, run.suite.source), partial(_of_shards, run.spark)
    )


def _of_shards(spark: Any, scan: _core.RemoteScan) -> list[bytes]:
    shards = scan.shards
    if not shards:
        return []
    tasks: Any = _Tasks(scan.plan)
    numbers = spark.range(0, len(shards), 1, len(shards))
    read = Shipped(partial(_read_shards, tasks, shards))
    return partials_of(numbers.mapInArrow(read, OUTCOME_DDL))


def _of_rows(frame: Any, scan: _core.RemoteScan) -> list[bytes]:
    tasks: Any = _Tasks(scan.plan)
    rows = checked(frame, range(len(frame.columns)))
    return partials_of(rows.mapInArrow(Shipped(partial(_read_rows, tasks)), OUTCOME_DDL))
