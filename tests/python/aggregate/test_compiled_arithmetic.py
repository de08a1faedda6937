"""A native loop gives exactly Python's number, or else gives up on the row."""

import ctypes
import itertools
import math
import random

import numpy as np
import pyarrow as pa
import pytest

import parshall
from parshall._aggregate.aggregator import Compiled

INTS = [0, 1, -1, 2, -3, 7, 63, 64, 2**31, 2**53, 2**53 + 1, -(2**53) - 1, 2**63 - 1, -(2**63)]
FLOATS = [0.0, -0.0, 1.0, -1.0, 0.1, 0.5, -2.5, 7.0, 2.0**53, 2.0**63, -(2.0**63), 1e308, 5e-324]
VALUES = {
    pa.int64(): [*INTS, None],
    pa.float64(): [*FLOATS, math.inf, -math.inf, math.nan, None],
    pa.bool_(): [False, True, None],
}
OPERATORS = [
    "+",
    "-",
    "*",
    "/",
    "//",
    "%",
    "&",
    "|",
    "^",
    "<<",
    ">>",
    "<",
    "<=",
    ">",
    ">=",
    "==",
    "!=",
    "and",
    "or",
]
BINARY = [
    *(f"(x {operator} y)" for operator in OPERATORS),
    *(f"{name}(x, y)" for name in ["min", "max", "math.copysign", "math.atan2", "math.log"]),
    "(x ** y)",
    "((x, 1) < (y, 2))",
    "(x in (y, 7))",
    "(1, 2.5, True)[x]",
]
UNARY = [
    *(f"({operator} x)" for operator in ("-", "+", "~", "not")),
    *(f"(x {test})" for test in ("is None", "is True", "is not False")),
    *(f"(x in range({span}))" for span in ("1, 9999", "-7000, 9999, 7", "9999, -3, -9")),
    *(f"{name}(x)" for name in ["abs", "int", "float", "bool", "round"]),
    *(
        f"math.{name}(x)"
        for name in [
            "floor",
            "ceil",
            "trunc",
            "isnan",
            "isinf",
            "isfinite",
            "fabs",
            "sqrt",
            "exp",
            "log",
            "log2",
            "log10",
            "log1p",
            "expm1",
            "sin",
            "cos",
            "tan",
            "asin",
            "acos",
            "atan",
            "sinh",
            "cosh",
            "tanh",
            "erf",
        ]
    ),
]


class Costly(int):
    """Raises where Python would fill the memory."""

    def __pow__(self, other):
        if isinstance(other, int) and other > 100 and abs(self) > 1:
            raise OverflowError
        return int(self) ** other

    def __lshift__(self, other):
        if isinstance(other, int) and other > 100 and self:
            raise OverflowError
        return int(self) << other


def is_float(number):
    """Without `isinstance`. Only a float has a negative zero, or cannot hold this sum."""
    return number != number or number * 0 + 2**60 + 1 != 2**60 + 1


def program_of(text):
    """Its buffer holds the result in the field of the result's own class."""
    function = eval(f"lambda x, y: {text}")

    class Result(parshall.Aggregator):
        bufferSchema = "truth boolean, whole long, real double"
        outputType = "long"

        def zero(self):
            return (None, None, None)

        def reduce(self, buffer, values):
            result = function(*values)
            if result is None or result is True or result is False:
                return (result, None, None)
            return (None, None, result) if is_float(result) else (None, result, None)

        def merge(self, a, b):
            return a

        def finish(self, buffer):
            return 0

    return function, Compiled(Result()).program


def natively(program, types, rows):
    """The result of each row that the loop did not give up on."""
    loop = program.reduce_loop(["", ""], types)
    arrays = [
        pa.array(column, of) for column, of in zip(zip(*rows, strict=True), types, strict=True)
    ]
    words = np.tile(program.layout.zero, (len(rows), 1))
    done = []
    for row in range(len(rows)):
        columns = [(a.buffers()[1].address, a.buffers()[0].address, row) for a in arrays]
        columns = np.array(columns, np.int64)
        group = ctypes.c_uint32(row)
        if loop.run(words.ctypes.data, ctypes.byref(group), 1, columns.ctypes.data):
            done.append(row)
    fields = program.layout.saved(words).to_pylist()
    return {row: next((v for v in fields[row].values() if v is not None), None) for row in done}


def is_ordinary(value):
    return value is None or value == 0 or 1e-3 < abs(value) < 60


def compare(text, type_pairs, *, is_one_step):
    function, program = program_of(text)
    for types in type_pairs:
        rows = list(itertools.product(*(VALUES[of] for of in types)))
        results = natively(program, types, rows)
        for row, (x, y) in enumerate(rows):
            is_costly = type(x) is int and text in ("(x ** y)", "(x << y)")
            try:
                expected = function(Costly(x) if is_costly else x, y)
            except (ArithmeticError, TypeError, ValueError, IndexError):
                assert row not in results, (text, x, y)
                continue
            if row in results:
                assert repr(results[row]) == repr(expected), (text, x, y)
            elif is_one_step and not isinstance(expected, complex):
                assert not all(map(is_ordinary, (x, y, expected))), (text, x, y)


@pytest.mark.parametrize("text", BINARY)
def test_an_operation_on_two_numbers(text):
    ints, floats, bools = VALUES
    pairs = [(ints, ints), (ints, floats), (floats, ints), (floats, floats), (bools, bools)]
    compare(text, pairs, is_one_step=True)


@pytest.mark.parametrize("text", UNARY)
def test_an_operation_on_one_number(text):
    compare(text, [(of, pa.bool_()) for of in VALUES], is_one_step=True)


@pytest.mark.parametrize("text", ["8 ** x", "1024.0 ** x", "x ** 2", "x ** 0.5", "x ** -1"])
def test_a_power_with_a_constant_has_pythons_last_digit(text):
    chance = random.Random(0)
    rows = [(chance.uniform(0.1, 9), None) for _ in range(6000)]
    function, program = program_of(text)
    results = natively(program, (pa.float64(), pa.bool_()), [*rows, (None, None)])
    assert list(results.values()) == [function(*row) for row in rows]


def random_expression(chance, depth):
    if depth == 0:
        return chance.choice(["x", "y", "x", "y", "2", "(-1.5)", "True", "0"])
    a, b, c = (random_expression(chance, chance.randrange(depth)) for _ in range(3))
    return chance.choice(
        [
            f"({a} {chance.choice([o for o in OPERATORS if o != '<<'])} {b})",
            f"({a} {chance.choice('+-*')} {b})",
            f"({a} if {b} else {c})",
            f"{chance.choice(['min', 'max'])}({a}, {b}, {c})",
            f"({a} < {b} <= {c})",
            f"sum(int(v) for v in ({a}, {b}) if v != {c})",
            f"{chance.choice(['abs', 'round', 'float', '-'])}({a})",
        ]
    )


@pytest.mark.parametrize("seed", range(30))
def test_a_random_expression(seed):
    chance = random.Random(seed)
    types = tuple(chance.choices(list(VALUES), [3, 3, 1], k=2))
    compare(random_expression(chance, 4), [types], is_one_step=False)
