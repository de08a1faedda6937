"""Run it to print docs/reference/python-api.md, which is made from the docstrings."""

import inspect
import textwrap
from collections import defaultdict

from public_api import python_api

START = """\
# Python API

<!-- The output of `python tests/python/python_reference.py`. Edit the docstrings instead. -->

These are the public names, and [releases keep them](guarantees.md#compatibility). A class
shown without arguments has no public constructor. The [guides](../README.md#guides) have examples.\
"""


def docstring(value):
    """Its own: none that is inherited, or that `dataclass` made from the signature."""
    if not (callable(value) or isinstance(value, property)):
        return ""
    text = inspect.cleandoc(value.__doc__ or "")
    return "" if isinstance(value, type) and text.startswith(f"{value.__name__}(") else text


def wrapped(text, indent=""):
    lines = textwrap.wrap(
        text, 100, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
    return "\n".join(lines)


def member_list(entries):
    """Members without a docstring share the first item."""
    shown = [(f"`{entry.name}{entry.signature}`", docstring(entry.value)) for entry in entries]
    # The catalogue has the keys of checks.
    shown = [(name, text.partition("\n\nArgs:")[0]) for name, text in shown]
    bare = ", ".join(name for name, text in shown if not text)
    items = [bare, *(f"{name}: {' '.join(text.split())}" for name, text in shown if text)]
    return "\n".join(wrapped(f"- {item}", "  ") for item in items if item)


def page():
    members = defaultdict(list)
    for entry in python_api():
        members[entry.owner].append(entry)
    exported = members.pop("parshall")
    parts = [START]
    for title, is_of_kind in (("Functions", inspect.isfunction), ("Classes", inspect.isclass)):
        parts.append(f"## {title}")
        for entry in (entry for entry in exported if is_of_kind(entry.value)):
            parts += [
                f"### `{entry.name}`",
                entry.signature and f"`{entry}`",
                docstring(entry.value),
                member_list(members.pop(entry.name, ())),
            ]
    parts.append("## Modules")
    for entry in (entry for entry in exported if inspect.ismodule(entry.value)):
        name = entry.value.__name__
        parts += [f"### `{name}`", inspect.getdoc(entry.value), member_list(members.pop(name))]
    parts.append("## Objects that calls and attributes give")
    for owner, entries in members.items():
        parts += [f"`{owner}` has:", member_list(entries)]
    return "\n\n".join(filter(None, parts)) + "\n"


if __name__ == "__main__":
    print(page(), end="")
