"""The keys of one SparkDQ check, read as leniently as SparkDQ reads them."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal, InvalidOperation
from typing import Any

from parshall._suite.item import Fields, Place, nearest

_FLAGS = {
    **dict.fromkeys(("true", "t", "yes", "y", "on", "1"), True),
    **dict.fromkeys(("false", "f", "no", "n", "off", "0"), False),
}
# What Spark casts to a date or a timestamp.
_TIME = re.compile(
    r"(\d{4})(?:-(\d\d?)(?:-(\d\d?)"
    r"(?:[T ](\d\d?)(?::(\d\d?)(?::(\d\d?)(\.\d+)?)?)? ?(Z|UTC|GMT|[+-][\d:]+)?)?)?)?"
)


class Config:
    """Keys are asked for in kebab-case, and may be written in snake_case."""

    def __init__(self, fields: Fields, place: Place) -> None:
        self._place = place
        self._asked: set[str] = set()
        self._fields: Fields = {}
        for written, value in fields.items():
            if (key := written.replace("_", "-")) in self._fields:
                raise place.error(f"the key {key!r} is given twice")
            self._fields[key] = value

    def has(self, key: str) -> bool:
        self._asked.add(key)
        return self._fields.get(key) is not None

    def text(self, key: str) -> str:
        return self._as_text(key, self._value(key))

    def texts(self, key: str, required: bool = True) -> list[str]:
        values = self._value(key) if required or self.has(key) else []
        if not isinstance(values, list) or (required and not values):
            raise self._place.error(f"{key} must be a list of column names")
        return [self._as_text(key, value) for value in values]

    def choice(self, key: str, *words: str) -> str:
        if (word := self.text(key).lower()) not in words:
            listed = f"{', '.join(words[:-1])} or {words[-1]}"
            raise self._place.error(f"{key} must be {listed}, not {self.text(key)!r}")
        return word

    def flag(self, key: str, default: bool) -> bool:
        return self._as_flag(key, self._value(key)) if self.has(key) else default

    def pair_of_flags(self, key: str, default: bool) -> list[bool]:
        pair = self._value(key) if self.has(key) else [default, default]
        if not isinstance(pair, list) or len(pair) != 2:
            raise self._place.error(f"{key} must be a pair, such as [true, false]")
        return [self._as_flag(key, flag) for flag in pair]

    def number(self, key: str) -> Decimal:
        with suppress(InvalidOperation):
            if not (number := Decimal(self.text(key))).is_nan():
                return number
        raise self._place.error(f"{key} must be a number, not {self.text(key)!r}")

    def count(self, key: str, least: int = 0) -> int:
        number = self.number(key)
        if not least <= number < 2**63 or number != int(number):
            raise self._place.error(f"{key} must be a whole number from {least}, not {number}")
        return int(number)

    def day(self, key: str) -> str:
        return self.moment(key).partition(" ")[0]

    def moment(self, key: str) -> str:
        """Always with a time of day, since a bound that is a date would cover the whole day."""
        text = self.text(key)
        if parts := _TIME.fullmatch(text.strip()):
            year, month, day = (int(part or 1) for part in parts.groups()[:3])
            clock = ":".join(f"{int(part or 0):02}" for part in parts.groups()[3:6])
            zone = "" if parts[8] in (None, "Z", "UTC", "GMT") else parts[8]
            with suppress(ValueError):
                return f"{date(year, month, day)} {clock}{parts[7] or ''}{zone}"
        raise self._place.error(f"{key} must be like 2024-01-31 or 2024-01-31 18:30, not {text!r}")

    def mapping(self, key: str) -> Mapping[str, Any]:
        mapping = self._value(key)
        if not isinstance(mapping, Mapping) or not mapping:
            raise self._place.error(f"{key} must be a mapping with a column in it")
        return mapping

    def lists_by_column(self, key: str) -> dict[str, list[object]]:
        """Each column's list without nulls, which no value equals."""
        lists = {}
        for column, values in self.mapping(key).items():
            members = [v for v in values if v is not None] if isinstance(values, list) else []
            if not members or any(isinstance(member, list | dict) for member in members):
                raise self._place.error(f"{key} needs a list of values for {column!r}")
            lists[column] = members
        return lists

    def report_unread_keys(self) -> None:
        """SparkDQ ignores them, but a misspelt key would change the answer in silence."""
        absent = [key for key in self._asked if key not in self._fields]
        for key in self._fields:
            if key in self._asked:
                continue
            if meant := nearest(key, absent):
                raise self._place.error(f"unknown key {key!r}; did you mean {meant!r}?")
            self._place.warn(f"the key {key!r} is ignored, as it is by SparkDQ")

    def _value(self, key: str) -> object:
        if not self.has(key):
            written = nearest(key, self._fields.keys() - self._asked)
            hint = f"; is {written!r} meant to be it?" if written else ""
            raise self._place.error(f"the key {key!r} is missing{hint}")
        return self._fields[key]

    def _as_text(self, key: str, value: object) -> str:
        if value is None or isinstance(value, list | dict):
            raise self._place.error(f"{key} holds a list, a mapping or null where a value belongs")
        return str(value)

    def _as_flag(self, key: str, value: object) -> bool:
        if (flag := _FLAGS.get(str(value).lower())) is None:
            raise self._place.error(f"{key} must be true or false, not {value!r}")
        return flag
