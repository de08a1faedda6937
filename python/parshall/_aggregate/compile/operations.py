"""What each step and each built-in function means, apart from where control goes."""

import dataclasses
import inspect
import math
import operator
from collections.abc import Callable
from enum import Enum
from types import FunctionType
from typing import Any, NamedTuple

from parshall._arrow.row import Row
from . import prelude
from .arithmetic import COMPARISONS, LIBRARY, NO, ROUNDINGS, WORD, Arithmetic
from .constants import Constants, field_names, lifted
from .values import (
    Cursor,
    Frame,
    GiveUpError,
    Method,
    Number,
    Property,
    Record,
    RefusalError,
    Structure,
    View,
    described,
    is_scalar,
)

# Of a list or a tuple that the code makes, and of a range that is unrolled.
_MOST_ITEMS = 64


class Call(NamedTuple):
    """An answer that means: whatever this call gives."""

    function: Any
    args: list[Any]
    named: dict[str, Any] = {}  # noqa: RUF012


def _is_known(value: Any) -> bool:
    return (is_scalar(value) and not isinstance(value, Number)) or isinstance(value, str | Enum)


def _is_sequence(value: Any) -> bool:
    return isinstance(value, Record) and issubclass(value.kind, tuple | list)


def _folded(function: Callable[..., Any], *args: Any) -> Any:
    try:
        return function(*args)
    except (ArithmeticError, TypeError, ValueError, LookupError):
        raise GiveUpError from None


def _not_too_many(items: list[Any]) -> list[Any]:
    if len(items) > _MOST_ITEMS:
        raise RefusalError(
            f"it makes a sequence whose length depends on the rows, or is over {_MOST_ITEMS}"
        )
    return items


def _refusal(what: str, *values: Any) -> RefusalError:
    return RefusalError(f"it {what} {' and '.join(map(described, values))}")


class Operations:
    def __init__(self, arithmetic: Arithmetic, constants: Constants) -> None:
        self._math = arithmetic
        self._constants = constants
        self._functions: dict[Any, Callable[..., Any]] = {
            bool: self.truth,
            iter: self.iterator,
            len: self._length,
            range: self._range,
            slice: self._slice,
            list.append: self._append,
            dict.__setitem__: self.set_item,
            dict.keys: lambda entries: View([iter, entries]),
            dict.values: lambda entries: View([prelude.values_in, entries]),
            dict.items: lambda entries: View([prelude.items_in, entries]),
            prelude.is_float: self._is_float,
        }

    def truth(self, value: Any) -> Any:
        if isinstance(value, Number):
            return self._math.of_bool(self._math.truth(value))
        if isinstance(value, Record):
            return dataclasses.is_dataclass(value.kind) or bool(value.items)
        if _is_known(value) or isinstance(value, FunctionType | Method):
            return bool(value)
        raise _refusal("tests the truth of", value)

    def unary(self, function: Any, value: Any) -> Any:
        if function is operator.not_:
            truth = self.truth(value)
            return self.binary(operator.eq, truth, False)
        if _is_known(value):
            return _folded(function, value)
        if not isinstance(value, Number):
            raise _refusal(f"applies {function.__name__} to", value)
        if function in ROUNDINGS:
            return self._math.rounded(ROUNDINGS[function], value)
        return self._math.unary[function](value)

    def binary(self, function: Any, a: Any, b: Any) -> Any:
        if function in (operator.is_, operator.is_not):
            same = self._is(a, b)
            return same if function is operator.is_ else self.unary(operator.not_, same)
        if _is_known(a) and _is_known(b):
            return _folded(function, a, b)
        if function is operator.contains and isinstance(a, Structure):
            if isinstance(a, View) and a.items[0] is prelude.counted and is_scalar(b):
                return Call(prelude.in_range, [*a.items[1:], b])
            return Call(prelude.contains, [a, b])
        if is_scalar(a) and is_scalar(b):
            if function is operator.pow:
                return Call(prelude.power, [a, b])
            x, y = self._math.number(a), self._math.number(b)
            if function in COMPARISONS:
                return self._math.of_bool(self._math.compare(COMPARISONS[function], x, y))
            if function in self._math.binary:
                return self._math.binary[function](x, y)
        if _is_sequence(a):
            kind = list if a.kind is list else tuple
            if _is_sequence(b) and issubclass(b.kind, kind):
                if function is operator.add:
                    return Record(_not_too_many(a.items + b.items), kind)
                if function in COMPARISONS:
                    return Call(prelude.compared, [function, a, b])
            if function is operator.mul and type(b) is int:
                return Record(_not_too_many(a.items * min(b, _MOST_ITEMS + 1)), kind)
        raise _refusal(f"applies {function.__name__.strip('_')} to", a, b)

    def in_place(self, function: Any, a: Any, b: Any) -> Any:
        if not isinstance(a, Record) or a.kind is not list:
            return self.binary(function, a, b)
        if function is not operator.add:
            raise _refusal(f"applies {function.__name__} in place to", a)
        return Call(prelude.extend, [a, b])

    def _is(self, a: Any, b: Any) -> Any:
        if isinstance(b, Number) or not (b is None or isinstance(b, bool)):
            a, b = b, a
        if b is None or isinstance(b, bool):
            return self._math.of_bool(self._math.is_same(a, b)) if isinstance(a, Number) else a is b
        if isinstance(a, Enum) and isinstance(b, Enum):
            return a is b
        raise _refusal("uses `is` on", b, a)

    def attribute(self, owner: Any, name: str) -> Any:
        if owner is None:
            raise GiveUpError
        if not isinstance(owner, Record):
            if is_scalar(owner) or isinstance(owner, Structure):
                raise _refusal(f"reads {name} of", owner)
            found = self._constants.attribute(owner, name)
        elif owner.is_open:
            return owner.items[0]
        elif owner.kind is not dict and name in owner.names:
            return owner.items[owner.names.index(name)]
        elif name == "_replace" and hasattr(owner.kind, "_fields"):
            return Method([dataclasses.replace, owner])
        else:
            found = self._constants.member(owner, name)
        return Call(found.items[0], found.items[1:]) if isinstance(found, Property) else found

    def set_attribute(self, owner: Any, name: str, value: Any) -> None:
        if not isinstance(owner, Record):
            raise _refusal(f"has a side effect: it sets {name} of", owner)
        settings = getattr(owner.kind, "__dataclass_params__", None)
        if settings is None or settings.frozen or name not in owner.names:
            raise _refusal(f"sets {name} of", owner)
        owner.items[owner.names.index(name)] = value

    def item(self, owner: Any, key: Any) -> Any:
        if is_scalar(owner):
            raise GiveUpError
        if not isinstance(owner, Record) or not (_is_sequence(owner) or owner.kind is dict):
            raise _refusal("takes an item of", owner)
        if isinstance(key, slice) and owner.kind is not dict:
            items = _folded(operator.getitem, owner.items, key)
            return Record(items, list if owner.kind is list else tuple)
        if owner.is_open:
            return owner.items[0]
        if not isinstance(key, Number):
            return owner.items[self._place(owner, key)]
        found = self._math.number(None)
        for is_it, item in zip(self._choices(owner, key), owner.items, strict=True):
            found = self._math.select(is_it, self._math.number(item), found)
        return found

    def set_item(self, owner: Any, key: Any, value: Any) -> None:
        if not isinstance(owner, Record) or owner.kind not in (list, dict):
            raise _refusal("sets an item of", owner)
        self._require_own(owner)
        if isinstance(key, Number) and owner.kind is list and is_scalar(value):
            number = self._math.number
            owner.items = [
                self._math.select(is_it, number(value), number(item))
                for is_it, item in zip(self._choices(owner, key), owner.items, strict=True)
            ]
        elif owner.kind is dict and _is_known(key) and key not in owner.names:
            owner.names += (key,)
            owner.items.append(value)
        else:
            owner.items[self._place(owner, key)] = value

    def _place(self, owner: Record, key: Any) -> int:
        if not _is_known(key):
            raise _refusal("picks an item by", key)
        if owner.kind is dict or (isinstance(key, str) and issubclass(owner.kind, Row)):
            return int(_folded(owner.names.index, key))
        return int(_folded(operator.getitem, range(len(owner.items)), key))

    def _choices(self, owner: Record, key: Number) -> list[Any]:
        """For each item, whether the key picks it."""
        numbers, builder = self._math, self._math.builder
        if not all(map(is_scalar, [*owner.items, *(owner.names if owner.kind is dict else ())])):
            raise RefusalError("an index that depends on the rows can pick only among numbers")
        if owner.kind is dict:
            choices = [numbers.compare("==", key, numbers.number(name)) for name in owner.names]
        else:
            index, count = numbers.whole(key), len(owner.items)
            is_from_end = builder.icmp_signed("<", index, WORD(0))
            index = builder.select(is_from_end, builder.add(index, WORD(count)), index)
            choices = [builder.icmp_signed("==", index, WORD(place)) for place in range(count)]
        is_found = NO
        for choice in choices:
            is_found = builder.or_(is_found, choice)
        numbers.give_up_if(builder.not_(is_found))
        return choices

    def _require_own(self, record: Record) -> None:
        if record.is_constant:
            raise RefusalError(
                f"it has a side effect: it changes {described(record)} that is not its buffer"
            )

    def unpacked(self, value: Any, count: int) -> Any:
        if not _is_sequence(value):
            return Call(prelude.unpacked, [value, count])
        items = value.items[:1] * count if value.is_open else value.items
        if len(items) != count:
            raise GiveUpError
        return Record(list(items), tuple)

    def iterator(self, value: Any) -> Any:
        if isinstance(value, View):
            return Call(value.items[0], value.items[1:])
        if isinstance(value, Record) and not dataclasses.is_dataclass(value.kind):
            return Cursor([value])
        if isinstance(value, Cursor | Frame):
            return value
        if is_scalar(value):
            raise GiveUpError
        raise _refusal("iterates over", value)

    def advanced(self, cursor: Cursor) -> Record:
        """The next item, and whether there was one."""
        (record,) = cursor.items
        if cursor.position >= len(record.items):
            return Record([None, False], tuple)
        cursor.position += 1
        items = [*map(lifted, record.names)] if record.kind is dict else record.items
        return Record([items[cursor.position - 1], True], tuple)

    def call(self, function: Any, args: list[Any], named: dict[str, Any]) -> Any:
        """NotImplemented if it is none of Python's own functions, and no class of records."""
        if function is dataclasses.replace and args and isinstance(args[0], Record):
            fields = dict(zip(args[0].names, args[0].items, strict=False))
            return self.call(args[0].kind, [], fields | named)
        if isinstance(function, type) and (names := field_names(function)) is not None:
            return self._record(function, names, args, named)
        if function is dict and not args:
            return Record(list(named.values()), dict, tuple(named))
        if not callable(function) or type(function).__hash__ is None:
            return NotImplemented
        if function in prelude.FUNCTIONS and set(named) <= {"key", "start", "strict"}:
            return Call(prelude.FUNCTIONS[function], args, named)
        return NotImplemented if named else self._call_plainly(function, args)

    def _call_plainly(self, function: Any, args: list[Any]) -> Any:
        if function is math.log and len(args) == 2:
            return Call(prelude.logarithm, args)
        if function in COMPARISONS and len(args) == 2:
            return self.binary(function, *args)
        if (function in self._math.unary or function in ROUNDINGS) and len(args) == 1:
            return self.unary(function, *args)
        if function in LIBRARY:
            if not all(map(is_scalar, args)):
                raise _refusal(f"applies {function.__name__} to", *args)
            if len(args) != 1 + (function in (math.pow, math.atan2, math.copysign)):
                raise GiveUpError
            return self._math.library(LIBRARY[function], *map(self._math.number, args))
        if function in self._functions:
            try:
                inspect.signature(self._functions[function]).bind(*args)
            except TypeError:
                return NotImplemented
            return self._functions[function](*args)
        return NotImplemented

    def _record(
        self, kind: type, names: tuple[str, ...], args: list[Any], named: dict[str, Any]
    ) -> Record:
        if kind is Row and not args:
            return Record(list(named.values()), kind, tuple(named))
        signature = inspect.signature(kind)
        if set(signature.parameters) != set(names):
            raise _refusal("calls", kind)
        given = _folded(lambda: signature.bind(*args, **named)).arguments
        for field in dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ():
            if field.name not in given and field.default_factory is not dataclasses.MISSING:
                raise RefusalError(
                    f"it leaves {field.name} of {kind.__name__} to a default_factory"
                )
        items = [given.get(name, lifted(signature.parameters[name].default)) for name in names]
        return Record(items, kind, names)

    def _length(self, value: Any) -> int:
        if not isinstance(value, Record) or dataclasses.is_dataclass(value.kind):
            raise _refusal("takes the length of", value)
        return len(value.items)

    def _range(self, first: Any, *others: Any) -> Any:
        args = [first, *others]
        if not all(map(is_scalar, args)) or len(args) > 3:
            raise _refusal("makes a range of", *args)
        if all(map(_is_known, args)) and not _folded(range, *args)[_MOST_ITEMS:]:
            return lifted(range(*args))
        args = [[0, first, 1], [*args, 1], args][len(others)]
        start, stop, step = (self._math.whole(self._math.number(arg)) for arg in args)
        self._math.give_up_if(self._math.builder.icmp_signed("==", step, WORD(0)))
        return View([prelude.counted, *map(self._math.of_int, (start, stop, step))])

    def _slice(self, first: Any, *others: Any) -> slice:
        if not all(map(_is_known, (first, *others))):
            raise RefusalError("it takes a slice that depends on the rows")
        return slice(first, *others)

    def _append(self, items: Record, item: Any) -> None:
        self._require_own(items)
        items.items = _not_too_many([*items.items, item])

    def _is_float(self, value: Any) -> Any:
        if isinstance(value, Number):
            return self._math.of_bool(value.is_float)
        return isinstance(value, float)
