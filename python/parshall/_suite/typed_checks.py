"""What the functions of `parshall.checks` take, and how they make a check of it."""

import keyword
from collections.abc import Collection, Mapping, Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID

from parshall._base.errors import Error
from parshall._base.values import is_collection
from .catalogue import Key, Kind, built_in_kinds
from .size import require_modest
from .suite import SuiteParts, to_json

Names = str | Sequence[str]
# A step may be a number.
Span = float | Decimal | str | timedelta
Bound = float | Decimal | str | date | time | timedelta
Values = Collection[float | Decimal | str | date | UUID | Enum]
Entries = Mapping[str, Span]
Fields = dict[str, Any]


def python_name(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name


def arguments_of(kind: Kind) -> list[Key]:
    """The kind's keys, of which `column` stands for `columns` too."""
    keys = kind.all_keys
    if "column" in keys and "columns" in keys:
        several = keys.pop("columns").doc
        doc = f"{keys['column'].doc} Or a list: {several[:1].lower()}{several[1:]}"
        keys["column"] = Key("column", "texts", doc, not kind.columns_are_optional)
    return list(keys.values())


def make(name: str, arguments: Mapping[str, object]) -> Fields:
    """The check as a suite has it. The library reads it at once, to find mistakes at their line."""
    kind = built_in_kinds()[name]
    fields: Fields = {"check": name}
    for key in arguments_of(kind):
        value = arguments.get(python_name(key.name))
        if value is None:
            continue
        if key.name == "column" and key.form == "texts":
            fields["columns" if is_collection(value) else "column"] = value
        else:
            fields[key.name] = [value] if key.form == "texts" and isinstance(value, str) else value
    require_modest(fields)
    for key_name, value in fields.items():
        try:
            to_json(value)
        except Error as error:
            raise Error(f"{name}: {key_name}: {error}", "suite") from None
    if not any(_names_parameter(key, fields.get(key.name)) for key in kind.keys):
        try:
            SuiteParts('{"checks":[]}', "", [to_json(fields)]).build()
        except Error as error:
            raise Error(f"{name}: {str(error).removeprefix('check 1: ')}", "suite") from None
    return fields


def _names_parameter(key: Key, value: object) -> bool:
    """Such a check cannot be read before the run gives the value."""
    return key.form in ("bound", "span") and isinstance(value, str) and value.startswith(":")
