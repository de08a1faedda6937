"""Python's operations on None, bools, ints and floats, as LLVM's instructions."""

import math
import operator
import reprlib
from collections.abc import Callable
from typing import Any

from llvmlite import ir

from .values import Number, RefusalError

BIT, WORD, REAL = ir.IntType(1), ir.IntType(64), ir.DoubleType()
NO, YES = BIT(0), BIT(1)

COMPARISONS = {
    operator.lt: "<",
    operator.le: "<=",
    operator.gt: ">",
    operator.ge: ">=",
    operator.eq: "==",
    operator.ne: "!=",
}
# Python passes these straight to the C library. Only the first have one right result.
_IN_LLVM = "sqrt fabs copysign"
_IN_C = "pow exp log log2 log10 log1p expm1 sin cos tan asin acos atan atan2 sinh cosh tanh erf"
LIBRARY = {getattr(math, name): f"llvm.{name}.f64" for name in _IN_LLVM.split()} | {
    getattr(math, name): name for name in _IN_C.split()
}
ROUNDINGS: dict[Any, str] = {
    int: "trunc",
    math.trunc: "trunc",
    math.floor: "floor",
    math.ceil: "ceil",
    round: "rint",
}


class Arithmetic:
    """Each operation is written for an int and for a float, and LLVM drops the one not taken."""

    def __init__(self, builder: Any, given_up: Any) -> None:
        self.builder = builder
        self.given_up = given_up
        self.binary: dict[Any, Callable[[Number, Number], Number]] = {
            operator.add: lambda a, b: self._checked("sadd", "fadd", a, b),
            operator.sub: lambda a, b: self._checked("ssub", "fsub", a, b),
            operator.mul: lambda a, b: self._checked("smul", "fmul", a, b),
            operator.truediv: self._divide,
            operator.floordiv: lambda a, b: self._divmod(a, b)[0],
            operator.mod: lambda a, b: self._divmod(a, b)[1],
            operator.and_: lambda a, b: self._bitwise(builder.and_, a, b),
            operator.or_: lambda a, b: self._bitwise(builder.or_, a, b),
            operator.xor: lambda a, b: self._bitwise(builder.xor, a, b),
            operator.lshift: self._shift_left,
            operator.rshift: self._shift_right,
        }
        self.unary: dict[Any, Callable[[Number], Number]] = {
            operator.neg: self._negate,
            operator.pos: lambda a: self._present(a)._replace(is_bool=NO),
            operator.invert: lambda a: self.of_int(builder.not_(self.whole(a))),
            abs: self._absolute,
            float: lambda a: self.of_float(self._present(a).real),
            math.isnan: lambda a: self.of_bool(self._is_nan(self._present(a).real)),
            math.isinf: lambda a: self.of_bool(self._size_is("==", self._present(a), math.inf)),
            math.isfinite: lambda a: self.of_bool(self._size_is("<", self._present(a), math.inf)),
        }

    def number(self, value: Any) -> Number:
        if isinstance(value, Number):
            return value
        if isinstance(value, float):
            return self.of_float(REAL(value))
        whole = int(value or 0)
        if not -(2**63) <= whole < 2**63:
            raise RefusalError(f"the integer {reprlib.repr(whole)} does not fit 64 bits")
        flags = BIT(int(value is None)), BIT(int(isinstance(value, bool))), NO
        return Number(*flags, WORD(whole), REAL(float(whole)))

    def of_bool(self, bit: Any) -> Number:
        return self.of_int(self.builder.zext(bit, WORD))._replace(is_bool=YES)

    def of_int(self, whole: Any) -> Number:
        return Number(NO, NO, NO, whole, self.builder.sitofp(whole, REAL))

    def of_float(self, real: Any) -> Number:
        return Number(NO, NO, YES, WORD(0), real)

    def select(self, condition: Any, a: Number, b: Number) -> Number:
        return Number(*(self.builder.select(condition, x, y) for x, y in zip(a, b, strict=True)))

    def give_up_if(self, *conditions: Any) -> None:
        """Leaves the row to the interpreter if all of the conditions hold."""
        if any(condition is NO for condition in conditions):
            return
        onward = self.builder.append_basic_block()
        branch = self.builder.cbranch(self._all(*conditions), self.given_up, onward)
        branch.set_weights([1, 1_000_000])
        self.builder.position_at_end(onward)

    def truth(self, a: Number) -> Any:
        is_not_zero = self.builder.select(
            a.is_float,
            self.builder.fcmp_unordered("!=", a.real, REAL(0)),
            self._is("!=", a.whole, 0),
        )
        return self._all(is_not_zero, self.builder.not_(a.is_none))

    def is_same(self, a: Number, singleton: bool | None) -> Any:
        if singleton is None:
            return a.is_none
        is_present = self.builder.not_(a.is_none)
        return self._all(is_present, a.is_bool, self._is("==", a.whole, int(singleton)))

    def compare(self, symbol: str, a: Number, b: Number) -> Any:
        builder = self.builder
        if symbol == "!=":
            return builder.not_(self.compare("==", a, b))
        either_none = builder.or_(a.is_none, b.is_none)
        if symbol != "==":
            self.give_up_if(either_none)
        # An int may only round to the float that it meets, so such a tie is settled as ints.
        is_mixed = builder.xor(a.is_float, b.is_float)
        is_tie = self._all(is_mixed, builder.fcmp_ordered("==", a.real, b.real))
        self.give_up_if(is_tie, builder.fcmp_ordered("==", a.real, REAL(2.0**63)))
        tied = builder.fptosi(builder.select(is_tie, a.real, REAL(0)), WORD)
        wholes = [builder.select(each.is_float, tied, each.whole) for each in (a, b)]
        result = builder.select(
            self._all(builder.or_(a.is_float, b.is_float), builder.not_(is_tie)),
            builder.fcmp_ordered(symbol, a.real, b.real),
            builder.icmp_signed(symbol, *wholes),
        )
        return builder.select(either_none, builder.and_(a.is_none, b.is_none), result)

    def whole(self, a: Number) -> Any:
        """The integer value of a number that has to be an int."""
        self.give_up_if(self._present(a).is_float)
        return a.whole

    def rounded(self, how: str, a: Number) -> Number:
        real = self._call(f"llvm.{how}.f64", self._present(a).real)
        self.give_up_if(a.is_float, self.builder.not_(self._size_is("<", a, 2.0**63)))
        whole = self.builder.fptosi(self.builder.select(a.is_float, real, REAL(0)), WORD)
        return self.of_int(self.builder.select(a.is_float, whole, a.whole))

    def library(self, name: str, *args: Number) -> Number:
        reals = [self._present(arg).real for arg in args]
        result = self.of_float(self._call(name, *reals))
        # Python raises where the C library makes a NaN of numbers, or an infinity of finite ones.
        is_odd = self.builder.not_(self._size_is("<", result, math.inf))
        with self.builder.if_then(is_odd, likely=False):
            are_numbers = [self.builder.not_(self._is_nan(real)) for real in reals]
            self.give_up_if(self._is_nan(result.real), *are_numbers)
            self.give_up_if(*(self._size_is("<", arg, math.inf) for arg in args))
        return result

    def stored(self, a: Number, kind: type) -> Any:
        """The word for a field of this kind. It gives up on a number that would change."""
        builder = self.builder
        is_present = builder.not_(a.is_none)
        if kind is bool:
            self.give_up_if(is_present, builder.not_(a.is_bool))
            return a.whole
        if kind is float:
            self.give_up_if(is_present, builder.not_(a.is_float), self._is_inexact(a))
            return builder.bitcast(a.real, WORD)
        a = self.select(a.is_none, self.number(0), a)
        rounded = self.rounded("trunc", a)
        self.give_up_if(a.is_float, builder.fcmp_ordered("!=", rounded.real, a.real))
        return rounded.whole

    def _all(self, first: Any, *others: Any) -> Any:
        for other in others:
            first = self.builder.and_(first, other)
        return first

    def _is(self, symbol: str, whole: Any, constant: int) -> Any:
        return self.builder.icmp_signed(symbol, whole, WORD(constant))

    def _is_nan(self, real: Any) -> Any:
        return self.builder.fcmp_unordered("uno", real, real)

    def _size_is(self, symbol: str, a: Number, size: float) -> Any:
        return self.builder.fcmp_ordered(symbol, self._call("llvm.fabs.f64", a.real), REAL(size))

    def _is_inexact(self, a: Number) -> Any:
        return self.builder.or_(self._is(">", a.whole, 2**53), self._is("<", a.whole, -(2**53)))

    def _call(self, name: str, *reals: Any) -> Any:
        module = self.builder.module
        of = ir.FunctionType(REAL, [REAL] * len(reals))
        function = module.globals.get(name) or ir.Function(module, of, name)
        if not name.startswith("llvm."):
            # LLVM would make exp2(3 * x) of pow(8, x), which rounds otherwise.
            function.attributes.add("nobuiltin")
        return self.builder.call(function, reals)

    def _present(self, a: Number) -> Number:
        self.give_up_if(a.is_none)
        return a._replace(is_none=NO)

    def _is_float(self, a: Number, b: Number) -> Any:
        return self.builder.or_(self._present(a).is_float, self._present(b).is_float)

    def _either(self, is_float: Any, whole: Any, real: Any) -> Number:
        real = self.builder.select(is_float, real, self.builder.sitofp(whole, REAL))
        return Number(NO, NO, is_float, whole, real)

    def _checked(self, on_ints: str, on_floats: str, a: Number, b: Number) -> Number:
        builder = self.builder
        is_float = self._is_float(a, b)
        pair = getattr(builder, f"{on_ints}_with_overflow")(a.whole, b.whole)
        self.give_up_if(builder.not_(is_float), builder.extract_value(pair, 1))
        real = getattr(builder, on_floats)(a.real, b.real)
        return self._either(is_float, builder.extract_value(pair, 0), real)

    def _negate(self, a: Number) -> Number:
        self.give_up_if(self.builder.not_(self._present(a).is_float), self._is_least(a))
        return self._either(a.is_float, self.builder.neg(a.whole), self.builder.fneg(a.real))

    def _is_least(self, a: Number) -> Any:
        return self._is("==", a.whole, -(2**63))

    def _absolute(self, a: Number) -> Number:
        whole = self.builder.select(self._is("<", a.whole, 0), self._negate(a).whole, a.whole)
        return self._either(a.is_float, whole, self._call("llvm.fabs.f64", a.real))

    def _divide(self, a: Number, b: Number) -> Number:
        builder = self.builder
        are_ints = builder.not_(self._is_float(a, b))
        self.give_up_if(builder.not_(self.truth(b)))
        # Python rounds the quotient of two ints only once.
        self.give_up_if(are_ints, builder.or_(self._is_inexact(a), self._is_inexact(b)))
        return self.of_float(builder.fdiv(a.real, b.real))

    def _divmod(self, a: Number, b: Number) -> tuple[Number, Number]:
        builder = self.builder
        is_float = self._is_float(a, b)
        self.give_up_if(builder.not_(self.truth(b)))
        self.give_up_if(builder.not_(is_float), self._is_least(a), self._is("==", b.whole, -1))
        wholes = self._divmod_ints(a.whole, builder.select(is_float, WORD(1), b.whole))
        reals = self._divmod_floats(a.real, b.real)
        quotient, rest = (self._either(is_float, *pair) for pair in zip(wholes, reals, strict=True))
        return quotient, rest

    def _divmod_ints(self, a: Any, b: Any) -> tuple[Any, Any]:
        builder = self.builder
        quotient, rest = builder.sdiv(a, b), builder.srem(a, b)
        is_over = self._all(self._is("!=", rest, 0), self._is("<", builder.xor(rest, b), 0))
        return (
            builder.sub(quotient, builder.zext(is_over, WORD)),
            builder.select(is_over, builder.add(rest, b), rest),
        )

    def _divmod_floats(self, a: Any, b: Any) -> tuple[Any, Any]:
        """The rest has the divisor's sign, and the quotient is the whole number that fits it."""
        builder, zero, one = self.builder, REAL(0), REAL(1)
        rest = builder.frem(a, b)
        near = builder.fdiv(builder.fsub(a, rest), b)
        has_rest = builder.fcmp_unordered("!=", rest, zero)
        signs = [builder.fcmp_ordered("<", real, zero) for real in (rest, b)]
        is_over = self._all(has_rest, builder.xor(*signs))
        near = builder.select(is_over, builder.fsub(near, one), near)
        rest = builder.select(is_over, builder.fadd(rest, b), rest)
        floor = self._call("llvm.floor.f64", near)
        is_short = builder.fcmp_ordered(">", builder.fsub(near, floor), REAL(0.5))
        quotient = builder.select(
            builder.fcmp_unordered("!=", near, zero),
            builder.select(is_short, builder.fadd(floor, one), floor),
            self._call("llvm.copysign.f64", zero, builder.fdiv(a, b)),
        )
        return quotient, builder.select(has_rest, rest, self._call("llvm.copysign.f64", zero, b))

    def _bitwise(self, instruction: Any, a: Number, b: Number) -> Number:
        result = self.of_int(instruction(self.whole(a), self.whole(b)))
        return result._replace(is_bool=self._all(a.is_bool, b.is_bool))

    def _shift(self, by: Number) -> Any:
        self.give_up_if(self._is("<", self.whole(by), 0))
        return self.builder.select(self._is(">", by.whole, 63), WORD(63), by.whole)

    def _shift_left(self, a: Number, by: Number) -> Number:
        builder, bits = self.builder, self._shift(by)
        shifted = builder.shl(self.whole(a), bits)
        self.give_up_if(builder.icmp_signed("!=", builder.ashr(shifted, bits), a.whole))
        self.give_up_if(self._is(">", by.whole, 63), self._is("!=", a.whole, 0))
        return self.of_int(shifted)

    def _shift_right(self, a: Number, by: Number) -> Number:
        return self.of_int(self.builder.ashr(self.whole(a), self._shift(by)))
