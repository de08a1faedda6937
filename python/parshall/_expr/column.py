"""A Column is SQL text, which the library parses, with the UDFs that the text calls."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any, NoReturn

from parshall._arrow.types import DataType, sql_name
from parshall._base.errors import Error
from parshall._base.pyspark import is_spark
from parshall._base.values import plain

_PATH_PART = re.compile(r"(?:`((?:[^`]|``)*)`|([^.`]+))(?:\.(?=.)|\Z)", re.DOTALL)
_ALIAS = re.compile(r"\sAS\s+(?:\w+|`(?:[^`]|``)*`)\s*\Z", re.IGNORECASE)
# The library's limits. Here they stop a loop early, whose every turn copies all the text so far.
_DEEPEST = 500
_LONGEST = 4 << 20


def quote_name(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def quote_text(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def _binary(
    operator: str, *, reflected: bool = False, doc: str | None = None
) -> Callable[[Column, Any], Column]:
    def apply(self: Column, other: Any) -> Column:
        left, right = (lit(other), self) if reflected else (self, lit(other))
        # A long chain of one operator must not nest, as the parser limits that.
        start = left._sql[1:-1] if left._operator == operator else left._sql
        column = combine(
            f"({start} {operator} {right._sql})",
            f"({left._label} {operator} {right._label})",
            [left, right],
        )
        column._operator = operator
        return column

    apply.__doc__ = doc
    return apply


class Column:
    """An expression over a frame's columns. Make one with `df.name` or `parshall.functions`."""

    def __init__(
        self, sql: str, label: str, functions: Mapping[str, object], *, named: bool = True
    ) -> None:
        self._sql = sql
        self._label = label
        self._functions = functions
        self._named = named
        self._operator = ""
        self._depth = 1
        self._alias: str | None = None
        self._text = sql
        self._branches: list[tuple[Column, Column]] = []

    def _parts(self) -> tuple[str, str | None, dict[str, object]]:
        text = self._text if self._alias is None else f"{self._sql} AS {quote_name(self._alias)}"
        return text, self._label if self._named else None, dict(self._functions)

    __add__, __radd__ = _binary("+"), _binary("+", reflected=True)
    __sub__, __rsub__ = _binary("-"), _binary("-", reflected=True)
    __mul__, __rmul__ = _binary("*"), _binary("*", reflected=True)
    __truediv__, __rtruediv__ = _binary("/"), _binary("/", reflected=True)
    __mod__, __rmod__ = _binary("%"), _binary("%", reflected=True)
    __and__, __rand__ = _binary("AND"), _binary("AND", reflected=True)
    __or__, __ror__ = _binary("OR"), _binary("OR", reflected=True)
    __lt__, __le__, __gt__, __ge__ = _binary("<"), _binary("<="), _binary(">"), _binary(">=")
    __eq__, __ne__ = _binary("="), _binary("!=")  # type: ignore[assignment]
    eqNullSafe = _binary("<=>", doc="Whether the values are equal, or both null.")
    like = _binary("LIKE", doc="Whether the text matches a pattern with `%` and `_`.")
    rlike = _binary("RLIKE", doc="Whether a regular expression matches anywhere in the text.")

    def __pow__(self, other: Any) -> Column:
        return call("power", [self, lit(other)])

    def __rpow__(self, other: Any) -> Column:
        return lit(other) ** self

    def __neg__(self) -> Column:
        return _form("(- {})", self)

    def __invert__(self) -> Column:
        return _form("(NOT {})", self)

    def isNull(self) -> Column:
        """Whether the value is null."""
        return _form("({} IS NULL)", self)

    def isNotNull(self) -> Column:
        """Whether the value is not null."""
        return _form("({} IS NOT NULL)", self)

    def between(self, lowerBound: Any, upperBound: Any) -> Column:
        """Whether the value is within the bounds, which are both included."""
        return _form("({} BETWEEN {} AND {})", self, lit(lowerBound), lit(upperBound))

    def isin(self, *values: Any) -> Column:
        """Whether the value is one of `values`, which may also be one list or set."""
        if len(values) == 1 and isinstance(values[0], list | tuple | set | frozenset):
            values = tuple(values[0])
        if not values:
            return _form("({} IS NULL AND false)", self)
        return _form("({} IN (" + ", ".join(["{}"] * len(values)) + "))", self, *map(lit, values))

    def contains(self, other: Any) -> Column:
        """Whether the text contains `other`."""
        return call("contains", [self, lit(other)])

    def startswith(self, other: Any) -> Column:
        """Whether the text starts with `other`."""
        return call("startswith", [self, lit(other)])

    def endswith(self, other: Any) -> Column:
        """Whether the text ends with `other`."""
        return call("endswith", [self, lit(other)])

    def cast(self, dataType: DataType) -> Column:
        """The value as another type. One that cannot be cast is an error."""
        return self._cast("CAST", dataType)

    def try_cast(self, dataType: DataType) -> Column:
        """The value as another type, or null if it cannot be cast."""
        return self._cast("TRY_CAST", dataType)

    def _cast(self, how: str, to: DataType) -> Column:
        column = _form(f"{how}({{}} AS {sql_name(to)})", self)
        column._named = self._named
        return column if self._alias is None else column.alias(self._alias)

    def alias(self, name: str) -> Column:
        """The column under another name."""
        column = Column(self._sql, name, self._functions)
        column._alias = name
        return column

    def getField(self, name: str) -> Column:
        """A field of a struct, as `column.name` and `column["name"]` also give."""
        return combine(f"{self._sql}.{quote_name(name)}", f"{self._label}.{name}", [self])

    def __getitem__(self, name: str) -> Column:
        if not isinstance(name, str):
            raise TypeError("a column is indexed by the name of a struct's field")
        return self.getField(name)

    def __getattr__(self, name: str) -> Column:
        if name.startswith("_"):
            raise AttributeError(name)
        return self.getField(name)

    def when(self, condition: Column, value: Any) -> Column:
        """Adds a branch to `functions.when`."""
        return case([*self._open_branches(), (condition, lit(value))])

    def otherwise(self, value: Any) -> Column:
        """Ends `functions.when` with the value for the rows that no branch takes."""
        return case(self._open_branches(), lit(value))

    def _open_branches(self) -> list[tuple[Column, Column]]:
        if not self._branches:
            raise TypeError("this can follow only functions.when(...)")
        return self._branches

    def __bool__(self) -> NoReturn:
        raise TypeError("a column is neither true nor false; use &, | and ~ for and, or and not")

    def __iter__(self) -> NoReturn:
        raise TypeError("a column is not iterable")

    def __repr__(self) -> str:
        return f"Column<{self._label!r}>"


ColumnOrName = Column | str


def combine(sql: str, label: str, parts: Iterable[Column]) -> Column:
    parts = list(parts)
    column = Column(sql, label, {k: v for part in parts for k, v in part._functions.items()})
    column._depth += max((part._depth for part in parts), default=0)
    if column._depth > _DEEPEST:
        raise Error(f"the column is over {_DEEPEST} operations deep; use isin for a list", "suite")
    if len(sql) > _LONGEST:
        raise Error("the column is over 4 MB long as SQL; name its parts with withColumn", "suite")
    return column


def _form(template: str, *parts: Column) -> Column:
    return combine(
        template.format(*(part._sql for part in parts)),
        template.format(*(part._label for part in parts)),
        parts,
    )


def case(branches: list[tuple[Column, Column]], otherwise: Column | None = None) -> Column:
    parts = [part for branch in branches for part in branch]
    if not all(isinstance(part, Column) for part in parts):
        raise TypeError("a condition must be a Column")
    start = "CASE" + " WHEN {} THEN {}" * len(branches)
    if otherwise is not None:
        return _form(start + " ELSE {} END", *parts, otherwise)
    column = _form(start + " END", *parts)
    column._branches = branches
    return column


def call(
    name: str,
    args: Iterable[ColumnOrName],
    named: Mapping[str, ColumnOrName] | None = None,
    *,
    distinct: bool = False,
    where: Column | None = None,
    function: tuple[str, object] | None = None,
) -> Column:
    """`function` is a user's, with the unique name by which the text calls it."""
    columns = [("", to_column(arg)) for arg in args]
    columns += [(key, to_column(arg)) for key, arg in (named or {}).items()]
    start = "DISTINCT " if distinct else ""
    sql = ", ".join((key and f"{quote_name(key)} => ") + arg._sql for key, arg in columns)
    label = ", ".join((key and f"{key} => ") + arg._label for key, arg in columns)
    written = function[0] if function else name
    written = written if written.isidentifier() else quote_name(written)
    column = combine(f"{written}({start}{sql})", f"{name}({start}{label})", (c for _, c in columns))
    if function:  # The library lowers a name's ASCII letters, and no others.
        column._functions = {
            **column._functions,
            function[0].encode().lower().decode(): function[1],
        }
    return column if where is None else _form("{} FILTER (WHERE {})", column, where)


def top_level(name: str) -> Column:
    return Column(_written(name), name, {}, named=False)


def _written(name: str) -> str:
    return name if name == "*" else quote_name(name)


def col(name: str) -> Column:
    """A column, or with dots a struct's field. Backticks go around a name that has a dot."""
    parts = list(_PATH_PART.finditer(name))
    if not parts or sum(len(part[0]) for part in parts) != len(name):
        return top_level(name)
    path = [_written(part[2]) if part[2] else f"`{part[1]}`" for part in parts]
    return Column(".".join(path), name, {}, named=False)


def expr(text: str) -> Column:
    """An expression in Spark SQL's syntax."""
    # Inside another column a name means nothing, and the line break ends a comment.
    value = _ALIAS.sub("", text)
    column = Column(f"({value}\n)" if "--" in text else f"({value})", text, {}, named=False)
    column._text = text
    return column


def lit(value: Any) -> Column:
    """A constant. A datetime without a time zone is in UTC."""
    if isinstance(value, Column):
        return value
    value = plain(value)
    label = "NULL" if value is None else str(value)
    return Column(literal(value), label.lower() if isinstance(value, bool) else label, {})


def literal(value: object) -> str:
    match value:
        case None:
            return "NULL"
        case bool():
            return str(value)
        case int():
            return str(int(value))
        case float() if math.isfinite(value):
            return f"{float(value)!r}D"
        case float():
            return f"CAST('{value}' AS DOUBLE)"
        case Decimal() if value.is_finite():
            return f"{value:f}BD"
        case str():
            return quote_text(value)
        case datetime():
            return f"TIMESTAMP '{value.isoformat()}'"
        case date():
            return f"DATE '{value.isoformat()}'"
        case timedelta():
            return f"INTERVAL '{value // timedelta(microseconds=1)} microseconds'"
    raise TypeError(f"there is no constant of {value!r}")


def to_column(given: ColumnOrName) -> Column:
    if isinstance(given, str):
        return col(given)
    if not isinstance(given, Column):
        if is_spark(given):
            raise TypeError(
                f"{given!r} is Spark's, which only aggregators and the struct functions take, and "
                "only after parshall.attach(spark)"
            )
        raise TypeError(f"expected a column or its name, not {given!r}; lit() makes a constant")
    return given


def to_condition(given: Column | str) -> Column:
    return expr(given) if isinstance(given, str) else to_column(given)
