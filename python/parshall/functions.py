"""Columns for a Frame, spelt as in `pyspark.sql.functions`.

Any other function of the expression language is reached by `expr` or `call_function`.
"""

from typing import Any

from ._expr import column as _column
from ._expr.column import Column, ColumnOrName, col, expr, lit
from ._expr.udf import arrow_udf, pandas_udf, udf

__all__ = [
    "approx_count_distinct",
    "arrow_udf",
    "avg",
    "call_function",
    "coalesce",
    "col",
    "count",
    "count_distinct",
    "count_if",
    "expr",
    "is_struct_empty",
    "is_struct_non_empty",
    "lit",
    "max",
    "mean",
    "min",
    "pandas_udf",
    "stddev",
    "struct",
    "sum",
    "udf",
    "variance",
    "when",
    "window",
]


def __dir__() -> list[str]:
    return __all__


def call_function(funcName: str, *cols: ColumnOrName) -> Column:
    """A built-in or registered function, by name."""
    return _column.call(funcName, cols)


def when(condition: Column, value: Any) -> Column:
    """`value` where the condition is true, or else null. `when` and `otherwise` may follow."""
    return _column.case([(condition, lit(value))])


def coalesce(*cols: ColumnOrName) -> Column:
    """The first of the columns that is not null."""
    return _column.call("coalesce", cols)


def struct(*cols: ColumnOrName) -> Column:
    """A struct with a field for each column."""
    columns = [_column.to_column(column) for column in cols]
    members = [
        column._parts()[0] if column._alias or not column._named else column._sql
        for column in columns
    ]
    labels = ", ".join(column._label for column in columns)
    return _column.combine(f"struct({', '.join(members)})", f"struct({labels})", columns)


def window(
    timeColumn: ColumnOrName,
    windowDuration: str,
    slideDuration: str | None = None,
    startTime: str | None = None,
) -> Column:
    """The struct of `start` and `end` that holds a row's time. Rows with no time are dropped."""
    lengths = [windowDuration, slideDuration or windowDuration, startTime or "0 seconds"]
    column = _column.call("window", [timeColumn, *map(lit, lengths)])
    column._label = "window"
    return column


def is_struct_empty(col: ColumnOrName) -> Column:
    """Whether all of a struct's own fields are null. It is null for a null struct."""
    return _struct_test("is_struct_empty", col)


def is_struct_non_empty(col: ColumnOrName) -> Column:
    """Whether any of a struct's own fields is not null. It is null for a null struct."""
    return _struct_test("is_struct_non_empty", col)


def _struct_test(function: str, col: ColumnOrName) -> Column:
    """`attach` wraps this, which reaches even those who have imported the two by name."""
    return _column.call(function, [col])


def count(col: ColumnOrName) -> Column:
    """The number of values that are not null, or with "*" the number of rows."""
    column = _column.to_column(col)
    return _column.call("count", [lit(1) if column._sql == "*" else column])


def count_distinct(col: ColumnOrName, *cols: ColumnOrName) -> Column:
    """The number of different values, or combinations of them, that have no null."""
    return _column.call("count", [col, *cols], distinct=True)


def count_if(col: ColumnOrName) -> Column:
    """The number of rows in which the column is true."""
    return _column.call("count_if", [col])


def approx_count_distinct(col: ColumnOrName, rsd: float | None = None) -> Column:
    """An estimate of `count_distinct`. `rsd` is its relative standard deviation."""
    return _column.call("approx_count_distinct", [col] if rsd is None else [col, lit(rsd)])


def sum(col: ColumnOrName) -> Column:
    """The sum of the values, or null if there are none."""
    return _column.call("sum", [col])


def avg(col: ColumnOrName) -> Column:
    """The mean of the values, or null if there are none."""
    return _column.call("avg", [col])


mean = avg


def min(col: ColumnOrName) -> Column:
    """The least value."""
    return _column.call("min", [col])


def max(col: ColumnOrName) -> Column:
    """The greatest value."""
    return _column.call("max", [col])


def stddev(col: ColumnOrName) -> Column:
    """The sample standard deviation."""
    return _column.call("stddev", [col])


def variance(col: ColumnOrName) -> Column:
    """The sample variance."""
    return _column.call("variance", [col])
