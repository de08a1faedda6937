"""Brings a suite, however it is given, to the JSON that the library reads and checks."""

import json
import os
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from . import _core
from ._contracts import Adapter, Check
from ._errors import Error, encodable
from ._values import plain

Suite = str | os.PathLike[str] | Mapping[str, Any] | Sequence[Mapping[str, Any] | Check]


class SuiteParts(NamedTuple):
    """A suite as JSON, and checks to add to it: each one JSON, or a user's."""

    json: str
    file: str
    checks: Sequence[object]
    params: dict[str, Any] | None = None

    def build(self) -> _core.Suite:
        suite = _core.Suite.from_json(self.json, self.file, self.params or {})
        for check in self.checks:
            if isinstance(check, str):
                suite.add_json(check)
            else:
                suite.add(check)
        return suite


def read_suite(suite: Suite) -> SuiteParts:
    if isinstance(suite, str | os.PathLike):
        from ._suite_file import read_as_json

        return SuiteParts(read_as_json(suite).json, encodable(os.fspath(suite)), [])
    fields = suite if isinstance(suite, Mapping) else {"checks": suite}
    checks = fields.get("checks")
    if not isinstance(checks, list | tuple):
        return SuiteParts(_to_json(fields), "", [])
    parts = [Adapter(check) if isinstance(check, Check) else _to_json(check) for check in checks]
    return SuiteParts(_to_json({**fields, "checks": []}), "", parts)


def _to_json(value: object) -> str:
    """Unlike json.dumps, it writes a Decimal as a number with all its digits."""
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{json.dumps(str(k))}:{_to_json(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple | range | set | frozenset):
        items = [_to_json(item) for item in value]
        return "[" + ",".join(sorted(items) if isinstance(value, set | frozenset) else items) + "]"
    match value if isinstance(value, type) else plain(value):
        case Decimal() as number:
            return str(number)
        case date() as day:
            return json.dumps(day.isoformat())
        case None | bool() | int() | float() | str() as scalar:
            return json.dumps(scalar)
    raise Error(f"a suite cannot hold {value!r}", "suite")
