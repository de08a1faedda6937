"""Which engine runs a query."""

import re
from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from parshall._arrow.versions import foreign_reader
from parshall._base.errors import Error
from parshall._base.pyspark import is_spark
from parshall._sources.data import Source, is_in_memory, is_stream
from . import in_duckdb
from .query import DATA, Query


def answer(query: Query, data: Any, references: Mapping[str, Any]) -> pa.RecordBatch:
    """The first two rows of the result."""
    tables = {**references, DATA: data}
    if is_spark(data):
        rows = _on_spark(query, tables)
    else:
        rows = in_duckdb.answer(query, lambda name: _is_read_once(name, tables[name]))
    return pa.record_batch([column.combine_chunks() for column in rows.columns], schema=rows.schema)


def _is_read_once(name: str, table: Any) -> bool:
    from parshall._sources.selection import is_selected

    if is_spark(table):
        raise Error(
            f"the table {name!r} is a Spark DataFrame, which a query can read only if the data is "
            "one too",
            "suite",
        )
    held = table.location if isinstance(table, Source) else table
    return not is_in_memory(held) and (is_stream(held) or is_selected(held))


def _mentions(query: Query, name: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(name.lower())}(?!\w)", query.text.lower()))


def _as_frame(spark: Any, query: Query, table: str) -> Any:
    """A column that the library refuses, and that only a * may use, fails if Spark evaluates it."""
    from pyspark.sql import functions

    from parshall.spark.compat._tables import from_arrow

    columns = query.columns_of(table)
    unnamed = {name for name in query.refused(table, columns) if not _mentions(query, name)}
    kept = [name for name in columns if name not in unnamed]
    rows = foreign_reader(query.select(table, kept)).read_all()
    for at, field in enumerate(rows.schema):
        if field.type == pa.time64("us"):  # Spark has no time of day.
            rows = rows.set_column(at, field.name, rows[at].cast("int64").cast(pa.duration("us")))
    frame = from_arrow(spark, rows)
    if not unnamed:
        return frame

    def value_of(name: str) -> Any:
        if name not in unnamed:
            return functions.col("`" + name.replace("`", "``") + "`")
        why = f"the cells of {name!r} in the table {table!r} fit no type; name it to see why"
        return functions.raise_error(why).cast("string").alias(name)

    # Directly over local rows, the optimizer would evaluate the columns before it prunes them.
    return frame.coalesce(1).select(*map(value_of, columns))


def _on_spark(query: Query, tables: Mapping[str, Any]) -> pa.Table:
    from parshall.spark.executor._queries import first_rows, selected

    spark = tables[DATA].sparkSession
    named = (name.lower() for name in tables if _mentions(query, name))
    frames = {}
    for name in query.tables_among(named):
        frames[name] = tables[name]
        if not is_spark(frames[name]):
            frames[name] = _as_frame(spark, query, name)
    if DATA in frames and query.conditions:
        frames[DATA] = selected(frames[DATA], query.conditions, query.params, query.now)
    return first_rows(spark, query.text, query.params, frames)
