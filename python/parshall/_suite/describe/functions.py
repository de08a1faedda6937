"""The module parshall/checks.py, which is a file so that editors and type checkers can read it."""

import json
import textwrap
from collections.abc import Sequence

from parshall._suite.catalogue import Form, Key, Kind
from parshall._suite.typed_checks import arguments_of, python_name

_START = '''\
# The output of `parshall checks --built-in --format python`.
# ruff: noqa: A001, A002
"""A typed function for each built-in check, as in `parshall.checks.between("price", min=0)`.

Each gives the dict that a suite has for that check, and raises `parshall.Error` for a mistake in
it. An argument that is None is left out. `column` is one name, or a list where the check has
`columns`. A bound may be a date, a datetime, a time or a timedelta, and a span a timedelta.
"""

from typing import Literal

from ._suite import typed_checks as _typed

__all__ = [
{names}
]


def __dir__() -> list[str]:
    return __all__'''

_TYPES: dict[Form, str] = {
    "text": "str",
    "texts": "_typed.Names",
    "number": "float",
    "flag": "bool",
    "bound": "_typed.Bound",
    "span": "_typed.Span",
    "values": "_typed.Values",
    "mapping": "_typed.Entries",
}
_COUNTS = {"max_failed_rows"}
_WIDTH = 100


def _parameter(key: Key) -> str:
    hint = "int" if key.name in _COUNTS else _TYPES[key.form]
    if key.choices:
        hint = f"Literal[{', '.join(map(json.dumps, key.choices))}]"
    return f"{python_name(key.name)}: {hint}" + ("" if key.required else " | None = None")


def _paragraph(text: str, start: str, indent: int) -> str:
    escaped = text.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    return textwrap.fill(
        escaped,
        _WIDTH,
        initial_indent=start,
        subsequent_indent=" " * indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _function(kind: Kind) -> str:
    keys = arguments_of(kind)
    positional = [key for key in keys if key.required]
    # `unique` needs no column, and still takes one first.
    positional += [key for key in keys[:1] if key.name == "column" and not key.required]
    named = [key for key in keys if key not in positional]
    parameters = [*map(_parameter, positional), "*", *map(_parameter, named)]
    lines = [
        f"def {python_name(kind.name)}(",
        *(f"    {parameter}," for parameter in parameters),
        ") -> _typed.Fields:",
        _paragraph(kind.doc, '    """', 4),
        "",
        "    Args:",
        *(_paragraph(f"{python_name(k.name)}: {k.doc}", " " * 8, 12) for k in positional + named),
        '    """',
        f"    return _typed.make({json.dumps(kind.name)}, locals())",
    ]
    return "\n".join(lines)


def checks_module(kinds: Sequence[Kind]) -> str:
    names = sorted(python_name(kind.name) for kind in kinds)
    start = _START.format(names="\n".join(f'    "{name}",' for name in names))
    return "\n\n\n".join([start, *map(_function, kinds)])
