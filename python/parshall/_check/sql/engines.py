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


def _on_spark(query: Query, tables: Mapping[str, Any]) -> pa.Table:
    from parshall.spark.compat._tables import from_arrow
    from parshall.spark.executor._queries import first_rows, selected

    spark, text = tables[DATA].sparkSession, query.text.lower()
    named = (
        name
        for name in map(str.lower, tables)
        if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text)
    )
    frames = {}
    for name in query.tables_among(named):
        frames[name] = tables[name]
        if not is_spark(frames[name]):
            columns = query.columns_of(name)
            frames[name] = from_arrow(spark, foreign_reader(query.select(name, columns)).read_all())
    if DATA in frames and query.conditions:
        frames[DATA] = selected(frames[DATA], query.conditions, query.params, query.now)
    return first_rows(spark, query.text, query.params, frames)
