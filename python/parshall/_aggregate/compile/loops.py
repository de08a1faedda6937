"""The loops around `reduce` and `merge`, as the text of an LLVM module.

    int64 loop(int64* buffers, const uint32* groups, int64 rows, const void* input)

Each returns how many rows it did, which is fewer than `rows` if it gave up on the next. The input
of `reduce` is a {values, validity, offset} for each argument, and that of `merge` a buffer for each
row.
"""

import dataclasses
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from llvmlite import ir

from parshall._arrow.row import row_class
from . import prelude
from .arithmetic import BIT, NO, REAL, WORD, YES, Arithmetic
from .constants import Constants, field_names
from .layout import IS_FRESH, IS_NONE, Layout
from .translator import MOST_TURNS, Translator
from .values import GiveUpError, Number, Record, RefusalError, described, is_scalar

_BYTE, _GROUP = ir.IntType(8), ir.IntType(32)
_COLUMN = ir.LiteralStructType([_BYTE.as_pointer(), _BYTE.as_pointer(), WORD])


def reduce_text(
    aggregator: Any,
    layout: Layout,
    constants: Constants,
    labels: Sequence[str],
    kinds: Sequence[type] | None,
) -> str:
    """The loop of `reduce`. With no `kinds` it is only a trial, which has every argument."""

    def write(loop: _Loop) -> None:
        arguments = [loop.argument(index, kind) for index, kind in enumerate(kinds or [float])]
        values = Record(arguments, tuple, is_open=kinds is None)
        if any(labels):
            values = Record(arguments, type(row_class(tuple(labels))(labels)), tuple(labels))
        loop.call(prelude.reduce, [aggregator], [loop.buffer], [values])

    return _settled(layout, constants, _COLUMN, write)


def merge_text(aggregator: Any, layout: Layout, constants: Constants) -> str:
    def write(loop: _Loop) -> None:
        loop.call(prelude.merge, [aggregator], [loop.buffer, loop.other_unless_fresh()], [])

    return _settled(layout, constants, WORD, write)


def _settled(
    layout: Layout, constants: Constants, input_type: Any, write: Callable[["_Loop"], None]
) -> str:
    varying: set[Hashable] = set()
    while True:
        before = len(varying)
        loop = _Loop(layout, constants, varying, input_type)
        write(loop)
        if len(varying) == before:
            return str(loop.module)


class _Loop:
    def __init__(
        self, layout: Layout, constants: Constants, varying: set[Hashable], input_type: Any
    ) -> None:
        self._layout = layout
        self._width = 1 + len(layout.kinds)
        self.module = ir.Module()
        parameters = [WORD.as_pointer(), _GROUP.as_pointer(), WORD, input_type.as_pointer()]
        function = ir.Function(self.module, ir.FunctionType(WORD, parameters), "loop")
        buffers, groups, rows, self._input = function.args
        buffers.add_attribute("noalias")
        entry, head, body, self._next, end = (function.append_basic_block() for _ in range(5))

        builder = self._builder = ir.IRBuilder(entry)
        turns_left = builder.alloca(WORD)
        builder.branch(head)
        builder.position_at_end(head)
        self._row = builder.phi(WORD)
        self._row.add_incoming(WORD(0), entry)
        builder.cbranch(builder.icmp_signed("<", self._row, rows), body, end)
        builder.position_at_end(self._next)
        self._row.add_incoming(builder.add(self._row, WORD(1)), self._next)
        builder.branch(head)
        builder.position_at_end(end)
        builder.ret(self._row)

        builder.position_at_end(body)
        builder.store(WORD(MOST_TURNS), turns_left)
        group = builder.zext(builder.load(builder.gep(groups, [self._row])), WORD)
        self.buffer = self._nth(buffers, group)
        self._math = Arithmetic(builder, end)
        self._translator = Translator(self._math, constants, varying, turns_left, self._keep)

    def argument(self, index: int, kind: type) -> Number:
        builder = self._builder
        column = builder.load(builder.gep(self._input, [WORD(index)]))
        values, validity, offset = (builder.extract_value(column, part) for part in range(3))
        place = builder.add(offset, self._row)
        has_nulls = builder.icmp_unsigned("!=", builder.ptrtoint(validity, WORD), WORD(0))
        before = builder.block
        with builder.if_then(has_nulls):
            is_null, tested = builder.not_(self._bit(validity, place)), builder.block
        is_none = builder.phi(BIT)
        is_none.add_incoming(NO, before)
        is_none.add_incoming(is_null, tested)
        if kind is bool:
            word = builder.zext(self._bit(values, place), WORD)
        else:
            words = builder.bitcast(values, WORD.as_pointer())
            word = builder.load(builder.gep(words, [place]), align=1)
        return self._number(word, kind, is_none)

    def other_unless_fresh(self) -> Any:
        builder = self._builder
        other = self._nth(self._input, self._row)
        with builder.if_then(self._has_flag(self.buffer, IS_FRESH)):
            self._store([builder.load(self._word(other, index)) for index in range(self._width)])
        return other

    def call(self, function: Any, first: list[Any], buffers: list[Any], last: list[Any]) -> None:
        """The arguments are `first`, what each of `buffers` points to, and `last`."""
        if not buffers:
            self._translator.translate(function, first + last)
            return
        buffer, *others = buffers
        builder = self._builder
        if self._layout.is_struct and self._layout.may_be_none:
            absent, present = builder.append_basic_block(), builder.append_basic_block()
            builder.cbranch(self._has_flag(buffer, IS_NONE), absent, present)
            builder.position_at_end(absent)
            self.call(function, [*first, None], others, last)
            builder.position_at_end(present)
        self.call(function, [*first, self._loaded(buffer)], others, last)

    def _loaded(self, buffer: Any) -> Any:
        layout = self._layout
        fields = [
            self._number(
                self._builder.load(self._word(buffer, 1 + index)),
                kind,
                self._has_flag(buffer, 1 << index),
            )
            for index, kind in enumerate(layout.kinds)
        ]
        if not layout.is_struct:
            return fields[0]
        kind = layout.buffer_class
        if kind in (tuple, list):
            return Record(fields, kind)
        names = field_names(kind) or layout.names
        if _are_same(names, layout.names):
            fields = [fields[layout.names.index(name)] for name in names]
        return Record(fields, kind, names)

    def _keep(self, result: Any) -> None:
        """Every test comes before the first store, so a row that gives up has changed nothing."""
        builder, layout = self._builder, self._layout
        if layout.is_struct and result is None and layout.may_be_none:
            every_field = (1 << len(layout.kinds)) - 1
            self._store([WORD(IS_NONE | every_field)])
            return
        flags, words = WORD(0), []
        for index, (field, kind) in enumerate(zip(self._fields(result), layout.kinds, strict=True)):
            if not is_scalar(field):
                raise RefusalError(f"it returns {described(field)} where its buffer has a number")
            number = self._math.number(field)
            if not layout.is_struct and not layout.may_be_none:
                self._math.give_up_if(number.is_none)
            flags = builder.or_(flags, builder.select(number.is_none, WORD(1 << index), WORD(0)))
            words.append(self._math.stored(number, kind))
        self._store([flags, *words])

    def _fields(self, result: Any) -> list[Any]:
        names = self._layout.names
        if not self._layout.is_struct:
            return [result]
        if is_scalar(result):
            if self._layout.may_be_none and isinstance(result, Number):
                raise RefusalError("it returns a number, but its buffer has fields")
            raise GiveUpError
        is_record = isinstance(result, Record)
        if is_record and _are_same(result.names, names):
            return [result.items[result.names.index(name)] for name in names]
        if is_record and (result.kind is dict or dataclasses.is_dataclass(result.kind)):
            raise GiveUpError
        if not is_record or not issubclass(result.kind, tuple | list):
            raise RefusalError(f"it returns {described(result)} as its buffer")
        if len(result.items) != len(names):
            raise GiveUpError
        return list(result.items)

    def _store(self, words: list[Any]) -> None:
        for index, word in enumerate(words):
            self._builder.store(word, self._word(self.buffer, index))
        self._builder.branch(self._next)

    def _number(self, word: Any, kind: type, is_none: Any) -> Number:
        if kind is float:
            number = self._math.of_float(self._builder.bitcast(word, REAL))
        else:
            number = self._math.of_int(word)
        return number._replace(is_none=is_none, is_bool=YES if kind is bool else NO)

    def _nth(self, buffers: Any, index: Any) -> Any:
        return self._builder.gep(buffers, [self._builder.mul(index, WORD(self._width))])

    def _word(self, buffer: Any, index: int) -> Any:
        return self._builder.gep(buffer, [WORD(index)])

    def _has_flag(self, buffer: Any, flag: int) -> Any:
        flags = self._builder.and_(self._builder.load(buffer), WORD(flag))
        return self._builder.icmp_signed("!=", flags, WORD(0))

    def _bit(self, bitmap: Any, place: Any) -> Any:
        builder = self._builder
        byte = builder.load(builder.gep(bitmap, [builder.lshr(place, WORD(3))]))
        shift = builder.trunc(builder.and_(place, WORD(7)), _BYTE)
        return builder.trunc(builder.lshr(byte, shift), BIT)


def _are_same(names: Sequence[Any], others: Sequence[str]) -> bool:
    return len(names) == len(others) and set(names) == set(others) and len(set(names)) == len(names)
