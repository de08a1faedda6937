"""Seeded checks over the columns of typed_rows.py, and patterns."""

from itertools import product

from helpers import Measured
from typed_rows import DATETIMES, EXTREMES, NUMBERS, STRINGS, TEXTS, TIMES, VALUES

SIGNS = ["<", "<=", "=", "<>", ">", ">="]
_EVERY_NUMBER = [*NUMBERS, *(name for name in EXTREMES if name[4] in "ifm")]
_EVERY_TIME = [*DATETIMES, "record.at", "far_day", "far_ltz", "far_ntz"]
_EVERY_STRING = [*STRINGS, "far_text"]
_NUMBER_TYPES = ["tinyint", "smallint", "int", "bigint", "float", "double"]
_CONSTANTS = ["1Y", "2S", "100", "-5L", "0.1", "1.50", "0.1F", "2.5D", "-0.0D", "double('NaN')"]


def _quoted(text):
    return (
        "'" + "".join(c if c.isalnum() or ord(c) > 126 else f"\\u{ord(c):04x}" for c in text) + "'"
    )


def _holds(expr, **options):
    return {"check": "satisfies", "expr": expr, **options}


def _of_any_type():
    for name in [*VALUES, "id", "point", "record.inner.x", "cases.k", "cases.K", "twice.b"]:
        yield {"check": "not_null", "column": name}
        yield f"count({name})"
    for name in ("record", "record.inner", "cases", "twice"):
        yield {"check": "struct_non_empty", "column": name}
    yield from ["count(*)", "count(*) FILTER (WHERE truth)", "count_if(truth)", "count(i8, text)"]
    yield from map(_holds, ["truth AND i8 > 0", "truth OR i8 > 0", "NOT truth", "point.x > 9"])
    yield _holds("truth", nulls="fail", where="record.`a b` = 1")


def _of_ordered_types(chance):
    constants = {
        **{name: f"CAST(1 AS {of})" for name, of in zip(NUMBERS, _NUMBER_TYPES, strict=False)},
        **dict.fromkeys(["m5", "far_m38"], "1.5"),
        **dict.fromkeys(["day", "far_day"], "DATE '1582-10-10'"),
        **dict.fromkeys(["ltz", "ntz", "far_ltz"], "TIMESTAMP '2024-03-10 02:30:00'"),
        **dict.fromkeys(_EVERY_STRING, _quoted("é\\${x}")),
        "truth": "true",
    }
    for name in [*_EVERY_NUMBER, *_EVERY_TIME, *_EVERY_STRING, "truth", "span", "bytes"]:
        other = f"coalesce({name}, {constants.get(name, name)})"
        chosen = f"if(id % 3 = 0, {constants.get(name, 'NULL')}, {name})"
        yield from (f"{extreme}({name})" for extreme in ("min", "max"))
        yield f"max({other}) FILTER (WHERE truth)"
        yield f"approx_count_distinct({name})"
        yield _holds(f"{chosen} {chance.choice(SIGNS)} {other}")
    for group in (_EVERY_NUMBER, _EVERY_TIME, _EVERY_STRING):
        yield from (_holds(f"{a} {chance.choice(SIGNS)} {b}") for a, b in product(group, group))


def _of_numbers(chance):
    for name in _EVERY_NUMBER:
        yield from (f"{function}({name})" for function in ("sum", "avg", "stddev", "var_pop"))
        yield {"check": "between", "column": name, "min": -0.01, "max": 0.1}
        yield {"check": "between", "column": name, "min": 1, "max": 1e39}
        for values in ([1, 0.1, 2.5], [0, 100], [*range(1, 30), 0.1, 2**53 + 1]):
            yield {"check": "in_set", "column": name, "values": values}
        yield _holds(f"{name} IN ({', '.join(map(str, range(1, 20)))}, double('NaN'))")
        yield from (_holds(f"{name} {chance.choice(SIGNS)} {value}") for value in _CONSTANTS)
        casts = [
            f"CAST({name} AS {of})" for of in [*_NUMBER_TYPES, "decimal(38,4)", "decimal(4,1)"]
        ]
        steps = [
            f"{name} {sign} {by}" for sign in "+-*/%" for by in ("3Y", "0.7", "0", "f32", "m5")
        ]
        for value in [*casts, *steps, f"abs({name})"]:
            yield f"{chance.choice(['min', 'max'])}({value})"
            yield _holds(f"{value} {chance.choice(SIGNS)} {chance.choice(_CONSTANTS)}")


def _of_times(chance):
    for name, time in product(_EVERY_TIME, TIMES):
        yield {"check": "between", "column": name, "max": time}
        yield {"check": "between", "column": name, "min": time[:10]}
        literal = f"DATE '{time[:10]}'" if "day" in name else f"TIMESTAMP '{time}'"
        yield _holds(f"{name} {chance.choice(SIGNS)} {literal}")
        yield _holds(f"{name} IN ({literal}, DATE '1970-01-01')")
    for name in _EVERY_TIME:
        yield from (f"min(CAST({name} AS {of}))" for of in ("date", "timestamp"))


def _of_strings(chance):
    for name in _EVERY_STRING:
        for text in TEXTS:
            yield _holds(f"{name} {chance.choice(SIGNS)} {_quoted(text)}")
        yield from ({"check": "in_set", "column": name, "values": TEXTS[:n]} for n in (3, 12))
        yield {"check": "length", "column": name, "min": 1, "max": 1}
        yield f"sum(length({name}))"
        yield {"check": "matches", "column": name, "pattern": "^.b?$"}
        yield from (_holds(f"{name} LIKE '{like}'") for like in ("a%", "_", "%b%", "% "))


def systematic_checks(chance):
    """Each operation on each type, whether Spark may compute it or not."""
    yield from _of_any_type()
    for make in (_of_ordered_types, _of_numbers, _of_times, _of_strings):
        yield from make(chance)


def nested_checks(chance, count):
    """Operations inside each other, where Spark's optimiser has something to rewrite."""

    def number(depth):
        if depth == 0:
            return chance.choice([*NUMBERS, "id", "length(text)", "record.`a b`", *_CONSTANTS])
        a, b = number(depth - 1), number(0)
        forms = [f"({a} {sign} {b})" for sign in "+-*"]
        forms += [f"abs({a})", f"coalesce({a}, {b})", f"({a} / 4e0)", f"nullif({a}, {b})"]
        return chance.choice([*forms, f"if({condition(depth - 1)}, {a}, {b})"])

    def condition(depth):
        if depth > 0 and chance.random() < 0.6:
            a = condition(depth - 1)
            b = chance.choice([a, condition(depth - 1), "true", "false", "NULL"])
            forms = [f"({a} {word} {b})" for word in ("AND", "OR", "AND NOT", "OR NOT")]
            return chance.choice([*forms, f"(({a}) = ({b}))", f"(({a}) IS NULL)"])
        sign, times = chance.choice(SIGNS), chance.choices(list(DATETIMES), k=2)
        forms = [f"{number(depth)} {sign} {number(0)}"] * 4
        forms += [f"{number(depth)} {test}" for test in ("IN (1, 2.5, NULL)", "BETWEEN -1 AND 99")]
        return chance.choice([*forms, "truth", f"text {sign} padded", sign.join(times)])

    for _ in range(count):
        where = {"where": condition(0)} if chance.random() < 0.4 else {}
        yield _holds(condition(2), nulls=chance.choice(["skip", "fail"]), **where)
        function = chance.choice(["min", "max", "count"])
        yield f"{function}({number(2)}) FILTER (WHERE {condition(1)})"


def with_ids(checks):
    """Each one's id is its text, so that a difference names itself."""
    distinct = {str(check): check for check in checks}
    return {
        text: Measured(check, id=text) if isinstance(check, str) else {**check, "id": text}
        for text, check in distinct.items()
    }


LETTERS = "aaabbAkKs\u017f\u212aé😀\U0010ffff0٣_ .@\t\x0b\xa0\n\r\x85\u2028"
_ATOMS = [
    *("a", "a", "b", "k", "s", "é", "😀", "@", r"\.", r"\n", r"\r", r"\Q.\E", r"\uD83D\uDE00"),
    *(".", ".", r"\w", r"\W", r"\d", r"\D", r"\s", r"\S", r"\h", r"\v", r"\p{Alpha}", r"\P{Punct}"),
    *("[a-z]", "[^a]", "[^@ ]", "[^😀]", r"[^\W_]", r"[\x{80}-\x{ffff}]", r"\uDE00", "(a)"),
]
_BEYOND_SPARK = [r"\b", r"\B", r"\p{L}", r"\p{Nd}", "(a|ab)", r"(\w|\s)", "(a+)", "(ab)"]
_COUNTS = ["", "", "", "*", "+", "?", "*?", "{2}", "{0,2}", "{1,3}?", "{2,}"]


def pattern(chance):
    atoms = chance.choices(_ATOMS * 3 + _BEYOND_SPARK, k=chance.randint(0, 4))
    return "".join(
        [
            chance.choice(["", "", "(?i)", "(?s)"]),
            chance.choice(["", "^", r"\A"]),
            *(atom + chance.choice(_COUNTS) for atom in atoms),
            chance.choice(["", "$", "$", r"\z", r"\Z"]),
        ]
    )


def like(chance):
    parts = chance.choices(["%", "%", "_", "a", "b", ".", "😀", "!_", "!%", "!!"], k=3)
    return f"LIKE '{''.join(parts)}' ESCAPE '!'"
