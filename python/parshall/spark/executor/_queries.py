"""The query of an `sql` check over DataFrames."""

from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial
from typing import Any
from uuid import uuid4

import pyarrow as pa
from pyspark.errors import AnalysisException, ParseException, PySparkException
from pyspark.sql import functions

from parshall import _core
from parshall._base.errors import Error
from parshall.spark.compat._arrow_udfs import arrow_udf
from parshall.spark.compat._tables import to_arrow
from parshall.spark.compat._workers import Shipped
from ._columns import as_checked, numbered, schema_of
from ._parameters import with_constants


def selected(frame: Any, conditions: list[str], params: dict[str, Any], now: int) -> Any:
    """The rows that a `where` selects, with the meaning that it has in every other check."""
    make = partial(_selection, schema_of(frame), conditions, params, now)
    fields = frame.schema.fields
    read = [as_checked(functions.col(f"c{i}"), fields[i]) for i in make().columns()]
    shipped = Shipped(partial(_select, make))

    def holds(*columns: pa.Array) -> pa.Array:
        return shipped(columns)

    kept = arrow_udf(holds, "boolean")(*read or [functions.lit(0)])
    return numbered(frame).where(kept).toDF(*frame.columns)


def _selection(schema: pa.Schema, *settings: Any) -> _core.RowSelection:
    return _core.RowSelection(_core.Data.from_schema(schema), *settings)


def _select(make: Any, columns: tuple[pa.Array, ...]) -> pa.Array:
    return make().select(list(columns), len(columns[0]))


def first_rows(
    spark: Any, text: str, params: dict[str, Any], frames: Mapping[str, Any]
) -> pa.Table:
    """The first two rows of the result. The frames' names hold within this query alone."""
    with ExitStack() as stack:
        tables = []
        for name, frame in frames.items():
            view = f"parshall_{uuid4().hex}"
            # To drop a view of the user's very frame would also drop its cache.
            frame.toDF(*frame.columns).createTempView(view)
            stack.callback(spark.catalog.dropTempView, view)
            tables.append(f"`{name.replace('`', '``')}` AS (SELECT * FROM {view})")
        # Only a query can stand within parentheses, so no command runs.
        whole = "SELECT * FROM (\n" + with_constants(text, params).strip().rstrip(";") + "\n)"
        return _rows_of(spark, f"WITH {', '.join(tables)} {whole}" if tables else whole)


def _rows_of(spark: Any, text: str) -> pa.Table:
    try:
        result = numbered(spark.sql(text))
    except ParseException as error:
        raise Error(f"the query must be one SELECT; Spark: {_cause(error)}", "suite") from None
    except AnalysisException as error:
        raise Error(f"Spark: {_cause(error)}", "suite") from None
    try:
        return to_arrow(result.limit(2))
    except PySparkException as error:
        raise Error(f"Spark: {_cause(error)}", "data") from None


def _cause(error: Exception) -> str:
    """Without the plan and the stack trace. Our own error on a worker lies within its trace."""
    lines = str(error).strip().splitlines() or [""]
    ours = [line for line in lines if line.startswith(f"{Error.__module__}.Error: ")]
    return ours[0].partition(": ")[2] if ours else lines[0].partition(" SQLSTATE")[0]
