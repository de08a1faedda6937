"""Spark as the executor of jobs whose units its workers read themselves."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructField, StructType

from parshall import _core
from parshall._base.errors import Error
from parshall._base.pyspark import is_spark
from parshall._suite.portable import JobResult, Workers
from parshall.spark.compat._workers import Shipped
from ._cluster import MARKS, Cluster
from ._nearest_types import cast, nearest_type, spark_schema
from ._outcomes import OUTCOME, OUTCOME_DDL, Batches, failure_of, gather, outcomes_of
from ._tasks import unit_numbers


class FileCluster(Cluster):
    holds_rows = False

    def submit(self, job: _core.Job) -> JobResult:
        units, holds_marked = job.units, job.has_sink and self._splits
        has_frames = any(is_spark(self._references[name]) for name in job.reference_columns)
        if not (units or holds_marked or job.key_blocks or has_frames):
            return JobResult()
        workers = self._workers_of(job.recipe)
        numbers = unit_numbers(self._spark, len(units), job.tasks)
        if holds_marked:
            outcomes = self._hold_marked(numbers, workers, units)
        else:
            read = Shipped(partial(_read_units, workers, units))
            outcomes = numbers.mapInArrow(read, OUTCOME_DDL)
        return gather(outcomes, job, workers, self._references)

    def _hold_marked(self, numbers: Any, workers: Workers, units: Sequence[bytes]) -> Any:
        """Checkpoints the rows, in place of an earlier job's, and gives the units' outcomes."""
        unchanged = workers.new().unchanged
        fields = [(f"c{index}", nearest_type(field.type)) for index, field in enumerate(unchanged)]
        rows = pa.schema([*fields, ("marks", MARKS)])
        outcome = StructField("outcome", from_arrow_schema(OUTCOME))
        schema = StructType([*spark_schema(self._spark, rows), outcome])
        read = Shipped(partial(_read_marked, workers, units, rows))
        marked = numbers.mapInArrow(read, schema).localCheckpoint()
        self._held: tuple[Any, list[str]] = marked, unchanged.names
        return marked.where("outcome IS NOT NULL").select("outcome.*")

    def _marked(self) -> tuple[Any, list[str]]:
        return self._held


def _read_units(workers: Workers, units: Sequence[bytes], batches: Batches) -> Batches:
    for batch in batches:
        for number in batch.column(0).to_pylist():
            worker = workers.new()
            yield from outcomes_of(number, worker, partial(worker.add_unit, units[number]))


def _read_marked(
    workers: Workers, units: Sequence[bytes], rows: pa.Schema, batches: Batches
) -> Batches:
    """Each unit's outcomes, in rows that hold nothing else, and then its own rows."""
    schema = rows.append(pa.field("outcome", pa.struct(OUTCOME)))

    def alone(outcome: pa.RecordBatch) -> pa.RecordBatch:
        nulls = [pa.nulls(len(outcome), field.type) for field in rows]
        return pa.record_batch([*nulls, outcome.to_struct_array()], schema=schema)

    for batch in batches:
        for number in batch.column(0).to_pylist():
            worker = workers.new()
            work = partial(worker.add_unit, units[number])
            yield from map(alone, outcomes_of(number, worker, work))
            try:
                while (marked := worker.next_marked()) is not None:
                    no_outcome = pa.nulls(len(marked), schema.types[-1])
                    yield pa.record_batch([*cast(marked, rows), no_outcome], schema=schema)
            except Error as error:
                yield alone(failure_of(number, error))
