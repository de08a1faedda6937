from __future__ import annotations

import copy
import operator
import os
from abc import ABC, abstractmethod
from functools import cached_property, partial, reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeGuard

import pyarrow as pa

from parshall import _core
from parshall._arrow.types import DataType
from parshall._base.errors import Error
from parshall._expr.column import Column, ColumnOrName, call, to_condition
from parshall._expr.udf import unique_name
from .buffers import BufferForm, Buffers

if TYPE_CHECKING:
    from .compile.program import Program


class Aggregator(ABC):
    """An aggregate function that sees one row at a time, and so never needs a whole group.

    Rows and merges come in any order, so `merge` must be associative and commutative, with `zero()`
    as its identity; `parshall.testing.check_aggregator` tries that. Several threads use one
    instance, so all that changes belongs in the buffer.
    """

    @property
    @abstractmethod
    def bufferSchema(self) -> DataType:
        """The buffer's fields: a pyarrow type or schema, DDL text, or a PySpark type."""

    @property
    @abstractmethod
    def outputType(self) -> DataType:
        """The type of what `finish` gives."""

    @abstractmethod
    def zero(self) -> Any:
        """The buffer of no rows."""

    def reduce(self, buffer: Any, values: tuple[Any, ...], /) -> Any:
        """Returns the buffer with one more row. `values` are its arguments, with None for null."""
        raise NotImplementedError

    def reduce_batch(self, buffer: Any, arrays: tuple[pa.Array, ...], /) -> Any:
        """Returns the buffer with some more rows of one group. If defined, it replaces `reduce`."""
        raise NotImplementedError

    @abstractmethod
    def merge(self, a: Any, b: Any, /) -> Any:
        """Returns the buffer of the rows of both."""

    @abstractmethod
    def finish(self, buffer: Any, /) -> Any:
        """Returns the result for a group's buffer."""


_MEMBERS = ("bufferSchema", "outputType", "zero", "merge", "finish")


def is_aggregator(given: object) -> TypeGuard[Aggregator]:
    """Whether it has the members. Any class will do, so that one written for PySpark serves."""
    return not _missing_from(given)


def _missing_from(given: object) -> list[str]:
    # A property is not run here, so that its own exception is not taken for its absence.
    return [name for name in _MEMBERS if not (hasattr(type(given), name) or hasattr(given, name))]


def defines(aggregator: Aggregator, method: str) -> bool:
    own = getattr(aggregator, method, None)
    return own is not None and getattr(own, "__func__", own) is not getattr(Aggregator, method)


def form_of(aggregator: Aggregator) -> BufferForm:
    if isinstance(aggregator, type):
        raise TypeError(f"expected an instance, such as {aggregator.__name__}(), not the class")
    if missing := _missing_from(aggregator):
        raise TypeError(
            f"expected a parshall.Aggregator, or an object with its members, but {aggregator!r} "
            f"has no {', '.join(missing)}"
        )
    if not defines(aggregator, "reduce") and not defines(aggregator, "reduce_batch"):
        raise TypeError(f"{type(aggregator).__name__} has neither reduce nor reduce_batch")
    return BufferForm(aggregator)


class Plugin(NamedTuple):
    library: Path
    name: str


class Compiled:
    """An aggregator that is to run natively. It is pickled without its loops."""

    def __init__(self, aggregator: Aggregator) -> None:
        self.aggregator = aggregator

    def __reduce__(self) -> tuple[Any, ...]:
        return Compiled, (self.aggregator,)

    @cached_property
    def program(self) -> Program:
        form = form_of(self.aggregator)
        if defines(self.aggregator, "reduce_batch"):
            name = type(self.aggregator).__name__
            raise Error(f"{name} cannot be compiled: it has reduce_batch", "suite")
        try:
            from .compile.program import Program
        except ImportError as error:
            raise Error(
                f"compile=True needs Numba ({error}): run pip install 'parshall[compile]' on this "
                "machine, and on every worker of a cluster",
                "suite",
            ) from error
        return Program(form)


Origin = Aggregator | Compiled | Plugin


class UserDefinedAggregate:
    """Called with columns, this function gives an aggregate for `agg`, `select` or `observe`."""

    def __init__(self, name: str, origin: Origin) -> None:
        self._name = name
        self._origin = origin
        self._udaf = wrap(origin)
        self._unique = unique_name(self._name)
        self._distinct = False
        self._conditions: tuple[Column | str, ...] = ()

    def __call__(self, *args: ColumnOrName, **named: ColumnOrName) -> Column:
        conditions = [to_condition(condition) for condition in self._conditions]
        return call(
            self._name,
            args,
            named,
            distinct=self._distinct,
            where=reduce(operator.and_, conditions) if conditions else None,
            function=(self._unique, self._udaf),
        )

    @property
    def distinct(self) -> UserDefinedAggregate:
        """The aggregate of each different row of arguments once: `mean.distinct("v")`."""
        changed = copy.copy(self)
        changed._distinct = True
        return changed

    def filter(self, condition: Column | str) -> UserDefinedAggregate:
        """The aggregate of the rows in which the condition is true: `mean.filter("v > 0")("v")`."""
        changed = copy.copy(self)
        changed._conditions += (condition,)
        return changed


def wrap(origin: Origin) -> _core.Udaf:
    if isinstance(origin, Plugin):
        return _core.Udaf.load(os.fsencode(origin.library), origin.name)
    if isinstance(origin, Compiled):
        return _core.Udaf.wrap_compiled(origin.program.buffers, origin.program.form.result_type)
    form = form_of(origin)
    return _core.Udaf.wrap(
        partial(Buffers, form), form.result_type, defines(origin, "reduce_batch")
    )


def udaf(aggregator: Aggregator, *, compile: bool = False) -> UserDefinedAggregate:  # noqa: A002
    """Makes an aggregate function of an Aggregator.

    With `compile`, a numeric `reduce` and `merge` run as native code, on all cores. That needs the
    extra `parshall[compile]`, and what cannot be compiled is an Error that gives the reason.
    """
    name = type(aggregator).__name__
    if not compile:
        return UserDefinedAggregate(name, aggregator)
    compiled = Compiled(aggregator)
    compiled.program.try_out()
    return UserDefinedAggregate(name, compiled)


def load_udaf(library: str | os.PathLike[str], name: str) -> UserDefinedAggregate:
    """A C++ aggregator, from a shared library that has PARSHALL_PLUGIN_AGGREGATOR(name, ...)."""
    return UserDefinedAggregate(name, Plugin(Path(library).absolute(), name))


def to_register(given: Aggregator | UserDefinedAggregate) -> _core.Udaf:
    function = given if isinstance(given, UserDefinedAggregate) else udaf(given)
    if function._distinct or function._conditions:
        raise TypeError("register the plain aggregator, and write DISTINCT or FILTER in the SQL")
    return function._udaf
