"""Brings a suite, however it is given, to the JSON that the library reads and checks."""

import json
import os
from collections.abc import Mapping, Sequence
from collections.abc import Set as AbstractSet
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from typing import Any, NamedTuple
from uuid import UUID

from parshall import _core
from parshall._base.errors import Error, encodable
from parshall._base.values import is_collection, plain, span_text
from .catalogue import built_in_kinds
from .custom_checks import Adapter, Check
from .item import Place, fields_of, nearest
from .size import require_modest

Suite = str | os.PathLike[str] | Mapping[str, Any] | Sequence[Mapping[str, Any] | Check]


class SuiteParts(NamedTuple):
    """A suite as JSON, and checks to add to it: each one JSON, or a user's."""

    json: str
    file: str
    checks: Sequence[object]
    params: dict[str, Any] | None = None
    # The first of `checks` are plug-ins, made of these items of the JSON: their positions and text.
    plugin_items: Sequence[tuple[int, str]] = ()
    # The data's own source settings, as JSON.
    source: str = ""

    def build(self) -> _core.Suite:
        plugins = {at: self.checks[i] for i, (at, _) in enumerate(self.plugin_items)}
        suite = _core.Suite.from_json(self.json, self.file, self.params or {}, plugins)
        for check in self.checks[len(plugins) :]:
            if isinstance(check, str):
                suite.add_json(check)
            else:
                suite.add(check)
        if self.source:
            suite.read_with(self.source)
        return suite


def read_suite(suite: Suite) -> SuiteParts:
    if isinstance(suite, str | os.PathLike):
        return _read_file(suite)
    fields = suite if isinstance(suite, Mapping) else {"checks": suite}
    require_modest(fields)
    checks = fields.get("checks")
    if not isinstance(checks, list | tuple):
        return SuiteParts(to_json(fields), "", [])
    others = _OtherChecks()
    parts: list[object] = []
    for number, check in enumerate(checks, 1):
        if isinstance(check, Check):
            parts.append(Adapter(check))
        else:
            parts.append(others.resolve(check, Place(number)) or to_json(check))
    return SuiteParts(to_json({**fields, "checks": []}), "", parts)


def _read_file(path: str | os.PathLike[str]) -> SuiteParts:
    from .file import read_as_json, text_as_json

    # A path seldom has a line break, and YAML that `suggest` gives always does.
    if isinstance(path, str) and "\n" in path and not os.path.lexists(path):
        file, (text, items) = "", text_as_json(encodable(path).encode(), "the suite's text")
    else:
        file, (text, items) = encodable(os.fspath(path)), read_as_json(path)
    others = _OtherChecks()
    plugins: dict[tuple[int, str], Adapter] = {}
    pieces, end = [], 0
    for number, (span, line) in enumerate(items, 1):
        place = Place(number, file, line)
        check = others.resolve(json.loads(text[span]), place, text[span])
        if isinstance(check, Adapter):
            plugins[number - 1, text[span]] = check
        elif check is not None:
            # Later checks stay on their lines.
            pieces += [text[end : span.start], check, "\n" * text[span].count("\n")]
            end = span.stop
    text = "".join([*pieces, text[end:]])
    if others.has_sparkdq_names and text.lstrip().startswith("["):
        text = f'{{"checks":{text}}}'
    return SuiteParts(text, file, list(plugins.values()), plugin_items=list(plugins))


class _OtherChecks:
    """Reads the checks that are not built in: SparkDQ's, and those of installed packages."""

    def __init__(self) -> None:
        self.has_sparkdq_names = False
        self._sparkdq_ids: set[str] = set()
        self._installed: dict[str, Any] | None = None

    def resolve(self, item: object, place: Place, text: str | None = None) -> str | Adapter | None:
        """JSON for the library, or a user's check; None leaves the item to the library as it is."""
        if not isinstance(item, Mapping):
            return None
        name = item.get("check")
        self.has_sparkdq_names |= "check-id" in item or str(name).endswith("-check")
        if not isinstance(name, str) or name in built_in_kinds():
            return None
        from .importers.sparkdq import checks as _sparkdq

        if name in _sparkdq.CONVERTERS:
            fields = fields_of(text or to_json(item), place, Decimal)
            return to_json(_sparkdq.convert(fields, place, self._sparkdq_ids))
        from . import plugins

        if self._installed is None:
            self._installed = plugins.installed()
        if name in self._installed:
            fields = dict(item) if text is None else fields_of(text, place, float)
            try:
                return plugins.Plugin(self._installed[name]).make(fields)
            except Error as error:
                raise place.error(str(error)) from error.__cause__
        meant = nearest(name, [*built_in_kinds(), *_sparkdq.CONVERTERS, *self._installed])
        if meant is not None and meant not in built_in_kinds():
            raise place.error(f"there is no check {name!r}; did you mean {meant!r}?")
        if name.endswith("-check"):
            raise place.error(
                f"there is no check {name!r}, in SparkDQ or as an entry point of {plugins.GROUP}"
            )
        return None


def to_json(value: Any) -> str:
    """Unlike json.dumps, it writes a Decimal as a number with all its digits."""
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{json.dumps(str(k))}:{to_json(v)}" for k, v in value.items()) + "}"
    if is_collection(value):
        items = [to_json(item) for item in value]
        return "[" + ",".join(sorted(items) if isinstance(value, AbstractSet) else items) + "]"
    if type(value).__name__ == "datetime64" and isinstance(value.item(), int):
        return json.dumps(str(value))  # It has more digits, or a later year, than a datetime can.
    if type(value).__name__ == "timedelta64" and isinstance(value.item(), int):
        return json.dumps(str(value))  # Nanoseconds or months, which a timedelta lacks.
    match value if isinstance(value, type) else plain(value):
        case Enum() as member:
            return to_json(member.value)
        case Decimal() as number:
            return str(number)
        case UUID() as name:
            return json.dumps(str(name))
        case date() | time() as moment:
            return json.dumps(moment.isoformat())
        case timedelta() as span:
            return json.dumps(span_text(span))
        case None | bool() | int() | float() | str() as scalar:
            return json.dumps(scalar)
    raise Error(f"a suite cannot hold {value!r}", "suite")
