"""What a variable may hold while a function is translated.

Only a Number has a value that waits for the rows. The other classes here give the structure around
numbers, which leaves no trace in native code. Any other object stands for itself.
"""

from __future__ import annotations

import copy
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from types import CodeType, NoneType
from typing import Any, NamedTuple


class RefusalError(Exception):
    """Why something cannot be compiled."""


class GiveUpError(Exception):
    """Python would raise here, whatever the row."""


class Number(NamedTuple):
    """None, a bool, an int or a float, as LLVM's values. Flags that are constant cost nothing."""

    is_none: Any
    is_bool: Any
    is_float: Any
    # The integer, only if the number is no float.
    whole: Any
    # The number as a float, even if it is an int.
    real: Any


@dataclass(eq=False)
class Structure:
    items: list[Any]

    def shape(self) -> Hashable:
        """All of the structure but its items."""
        return ()


@dataclass(eq=False)
class Record(Structure):
    """A tuple, list, dict or dataclass, or a constant set or range."""

    kind: type
    names: tuple[Any, ...] = ()
    # The record outlives the call, so a change would be a side effect.
    is_constant: bool = False
    # The record is `values` before any call is known, and has whatever item is asked for.
    is_open: bool = False

    def shape(self) -> Hashable:
        return self.kind, self.names, self.is_constant, self.is_open


@dataclass(eq=False)
class Cursor(Structure):
    """An iterator over its one item, a Record."""

    position: int = 0

    def shape(self) -> Hashable:
        return self.position


@dataclass(eq=False)
class Method(Structure):
    """A bound method, whose items are a function and the first argument."""


class Property(Method):
    """A method that is called as soon as it is read."""


class View(Structure):
    """An iterable, whose items are the generator function and arguments that start it."""


@dataclass(eq=False)
class Closure(Structure):
    """A function that the translated code makes. Its items are the variables that it captures."""

    code: CodeType
    globals: dict[str, Any]

    def shape(self) -> Hashable:
        return id(self.code), id(self.globals)


@dataclass(eq=False)
class Frame(Structure):
    """A call that is under way, or a generator. Its items are the function and its variables."""

    code: CodeType
    names: list[str] = field(default_factory=list)
    place: int = 0

    @property
    def function(self) -> Any:
        return self.items[0]

    def variables(self) -> dict[str, Any]:
        return dict(zip(self.names, self.items[1:], strict=True))

    def keep(self, variables: dict[str, Any]) -> None:
        self.names = sorted(variables)
        self.items = [self.function, *(variables[name] for name in self.names)]

    def shape(self) -> Hashable:
        return tuple(self.names), self.place


def is_scalar(value: Any) -> bool:
    return type(value) in (Number, NoneType, bool, int, float)


def identity(value: Any) -> Hashable:
    """Equal only for values that no code can tell apart, unlike 0.0, -0.0 and False."""
    if type(value) in (NoneType, bool, int, float, str, slice):
        return repr(value)
    return id(value)


def rebuilt(root: Any, replace: Callable[[Any], Any]) -> tuple[Any, Hashable]:
    """A copy with each scalar replaced, and a key for all else, with which parts are shared."""
    copies: dict[int, tuple[int, Structure]] = {}
    shape: list[Any] = []

    def visit(value: Any) -> Any:
        if is_scalar(value):
            shape.append(None)
            return replace(value)
        if not isinstance(value, Structure):
            shape.append(identity(value))
            return value
        if id(value) in copies:
            number, made = copies[id(value)]
            shape.append(("again", number))
            return made
        made = copy.copy(value)
        if not (isinstance(value, Record) and issubclass(value.kind, tuple)):
            copies[id(value)] = len(copies), made
        shape.append((type(value), len(value.items), value.shape()))
        made.items = [visit(item) for item in value.items]
        return made

    return visit(root), tuple(shape)


def described(value: Any) -> str:
    if is_scalar(value):
        return "a number"
    if isinstance(value, Method):
        return described(value.items[0])
    if isinstance(value, Record):
        return f"a {value.kind.__name__}"
    if isinstance(value, Structure):
        return "a function" if isinstance(value, Closure) else "an iterator"
    if callable(value) and hasattr(value, "__name__"):
        return str(getattr(value, "__qualname__", value.__name__))
    kind = type(value)
    is_numpy = kind.__module__ == "numpy"
    return f"a {'NumPy ' * is_numpy}{kind.__name__}" + " (convert it beforehand)" * is_numpy
