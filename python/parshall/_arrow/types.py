"""Types as users give them: pyarrow's, DDL text, or PySpark's."""

import re
from typing import Any, NoReturn

import pyarrow as pa

from parshall._base.errors import Error

# A pyarrow type or schema, DDL text, or a PySpark DataType.
DataType = Any

_BY_NAME = {
    "void": pa.null(),
    "boolean": pa.bool_(),
    "tinyint": pa.int8(),
    "smallint": pa.int16(),
    "int": pa.int32(),
    "bigint": pa.int64(),
    "float": pa.float32(),
    "double": pa.float64(),
    "string": pa.string(),
    "binary": pa.binary(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us", "UTC"),
    "timestamp_ntz": pa.timestamp("us"),
}
_SYNONYMS = {
    "byte": "tinyint",
    "short": "smallint",
    "integer": "int",
    "long": "bigint",
    "real": "float",
    "timestamp_ltz": "timestamp",
    "dec": "decimal",
    "numeric": "decimal",
}
_UNITS = ("day", "hour", "minute", "second")
_TOKEN = re.compile(r"`(?:[^`]|``)*`|\w+|\S")


def arrow_type(given: DataType) -> pa.DataType:
    if isinstance(given, pa.DataType):
        return given
    if isinstance(given, pa.Schema):
        return pa.struct(given)
    if isinstance(given, str):
        return _Ddl(given).whole()
    if hasattr(given, "jsonValue") and not isinstance(given, type):
        return _from_spark(given.jsonValue())
    raise TypeError(f"a type is a pyarrow type, DDL text or a PySpark type, not {given!r}")


def arrow_schema(given: DataType) -> pa.Schema:
    found = arrow_type(given)
    if not pa.types.is_struct(found):
        raise TypeError(f"a schema has named columns, such as 'id long, name string', not {found}")
    return pa.schema(found)


def sql_name(given: DataType) -> str:
    """The type as CAST spells it."""
    found = arrow_type(given)
    if pa.types.is_decimal(found):
        return f"decimal({found.precision},{found.scale})"
    for name, known in _BY_NAME.items():
        if known == found:
            return name
    raise Error(f"there is no cast to {found}", "suite")


def _from_spark(value: Any) -> pa.DataType:
    match value:
        case str():
            return _Ddl(value).whole()
        case {"type": "array"}:
            return pa.list_(_from_spark(value["elementType"]))
        case {"type": "map"}:
            return pa.map_(_from_spark(value["keyType"]), _from_spark(value["valueType"]))
        case {"type": "struct"}:
            return pa.struct([(f["name"], _from_spark(f["type"])) for f in value["fields"]])
    raise TypeError(f"this PySpark type has no Arrow form: {value}")


class _Ddl:
    """`double`, `array<struct<a: int>>`, or a struct's fields alone: `a int, b string`."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = [*_TOKEN.findall(text), "", ""]
        self._next = 0

    def whole(self) -> pa.DataType:
        first, second = (token.lower() for token in self._tokens[:2])
        is_type = second in ("", "<", "(") or (first == "interval" and second in _UNITS)
        found = self._type() if is_type else self._fields()
        if self._tokens[self._next]:
            self._expected("the end")
        return found

    def _expected(self, what: str) -> NoReturn:
        token = self._tokens[self._next]
        found = repr(token) if token else "the end"
        raise Error(f"in the type {self._text!r}: expected {what} but found {found}", "suite")

    def _skip(self, *words: str) -> bool:
        seen = self._tokens[self._next].lower() in words
        self._next += seen
        return seen

    def _expect(self, *words: str) -> None:
        if not self._skip(*words):
            self._expected(repr(words[0]))

    def _number(self, least: int, most: int) -> int:
        token = self._tokens[self._next]
        if not (token.isdecimal() and least <= int(token) <= most):
            self._expected(f"a number from {least} to {most}")
        self._next += 1
        return int(token)

    def _fields(self) -> pa.DataType:
        fields: list[tuple[str, pa.DataType]] = []
        while not fields or self._skip(","):
            name = self._tokens[self._next]
            if not re.match(r"\w|`.", name):
                self._expected("a field's name")
            self._next += 1
            self._skip(":")
            fields.append((name[1:-1].replace("``", "`") if name[0] == "`" else name, self._type()))
            if self._skip("not"):
                self._expect("null")
        return pa.struct(fields)

    def _type(self) -> pa.DataType:
        word = self._tokens[self._next].lower()
        word = _SYNONYMS.get(word, word)
        if word not in (*_BY_NAME, "decimal", "interval", "array", "map", "struct"):
            self._expected("a type")
        self._next += 1
        if word in _BY_NAME:
            return _BY_NAME[word]
        if word == "decimal":
            return self._decimal()
        if word == "interval":
            self._expect(*_UNITS)
            if self._skip("to"):
                self._expect(*_UNITS)
            return pa.duration("us")
        self._expect("<")
        if word == "struct":
            found = pa.struct([]) if self._tokens[self._next] == ">" else self._fields()
        elif word == "array":
            found = pa.list_(self._type())
        else:
            key = self._type()
            self._expect(",")
            found = pa.map_(key, self._type())
        self._expect(">")
        return found

    def _decimal(self) -> pa.DataType:
        if not self._skip("("):
            return pa.decimal128(10, 0)
        precision = self._number(1, 38)
        scale = self._number(0, precision) if self._skip(",") else 0
        self._expect(")")
        return pa.decimal128(precision, scale)
