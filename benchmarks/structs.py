"""The speed table's lines for `is_struct_non_empty`: counting the rows for which it is true."""

import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

import parshall
from targets import Line, faster
from timing import local_spark, take_turns

_FIELDS = [f"f{number}" for number in range(20)]
_BATCH_ROWS = 1_000_000
_SPARK = "Spark, to_json"
_ROOMY = {"spark.driver.memory": "6g"}


def _structs(first: int, size: int) -> pa.StructArray:
    """Of 100 structs, one is null and 30 are all nulls. The rest have one field in three."""
    random = np.random.default_rng(first)
    blank = random.random(size) < 0.3
    words = pa.array([f"value {number}" for number in range(1000)])
    fields = []
    for number in range(len(_FIELDS)):
        nulls = blank | (random.random(size) < 2 / 3)
        values = pa.array(random.integers(1000, size=size), mask=nulls)
        fields.append([values, values.cast(pa.float64()), words.take(values)][number % 3])
    return pa.StructArray.from_arrays(fields, _FIELDS, mask=pa.array(random.random(size) < 0.01))


def struct_non_empty(rows: int, rounds: int) -> Iterator[Line]:
    starts = range(0, rows, _BATCH_ROWS)
    batches = [_structs(first, min(_BATCH_ROWS, rows - first)) for first in starts]
    table = pa.table({"s": pa.chunked_array(batches)})
    ours = parshall.Session().from_arrow(table)
    frame = pl.DataFrame(table).lazy()
    any_field = pl.any_horizontal(pl.col("s").struct.field(name).is_not_null() for name in _FIELDS)
    connection = duckdb.connect()
    connection.from_arrow(table).to_table("t")
    query = f"SELECT count_if({' OR '.join(f's.{name} IS NOT NULL' for name in _FIELDS)}) FROM t"

    with tempfile.TemporaryDirectory() as folder, local_spark(_ROOMY) as spark:
        path = Path(folder, "structs.parquet")
        pq.write_table(table, path, row_group_size=_BATCH_ROWS // 4)
        cached = spark.read.parquet(str(path)).cache()
        runs: dict[str, Callable[[], int]] = {
            "Parshall": lambda: ours.filter(parshall.is_struct_non_empty("s")).count(),
            "Polars": lambda: frame.select(any_field.sum()).collect(engine="in-memory").item(),
            "Polars, streaming": lambda: (
                frame.select(any_field.sum()).collect(engine="streaming").item()
            ),
            "DuckDB": lambda: connection.execute(query).fetchall()[0][0],
            _SPARK: lambda: cached.filter("to_json(s) <> '{}'").count(),
        }
        counts = {name: run() for name, run in runs.items()}
        if len(set(counts.values())) > 1:
            sys.exit(f"the counts of structs that are not empty differ: {counts}")
        work = f"is_struct_non_empty, {len(_FIELDS)} fields"
        slow = take_turns(f"{work}, {rows:,} rows", {_SPARK: runs.pop(_SPARK)}, rounds, patience=20)
    times = take_turns(f"{work}, without Spark running", runs, 3 * rounds)
    parshall_time = times.pop("Parshall")
    yield faster(work, parshall_time, slow, 100)
    yield faster("  beside an OR of null tests", parshall_time, times, 1)
