"""The page docs/reference/catalogue.md."""

from collections.abc import Sequence

from parshall._suite.catalogue import Key, Kind, shared_keys

_START = """\
# Check catalogue

<!-- The output of `parshall checks --built-in --format markdown`. -->

Every check and its keys. [Checks](../guides/checks.md) explains suites, bounds and reports, and
[Extending](../guides/extending.md) how to add a check to this list and get completion in an editor.

A span is a length of time, such as `90m`. A bound is a number, a date, a timestamp, or a
[time of day or span](types.md#times-of-day-and-durations). Either may be a `:parameter`. A check
that has both `column` and `columns` takes one of the two. In Python, each check is also a
[function](python-api.md#parshallchecks), such as `parshall.checks.between("price", min=0)`."""


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [
        "| " + " | ".join(c.replace("|", "\\|") for c in row) + " |" for row in (header, *rows)
    ]
    return "\n".join([lines[0], "|" + "---|" * len(header), *lines[1:]])


def _keys(keys: Sequence[Key]) -> str:
    rows = [(f"`{key.name}`", key.takes + ", required" * key.required, key.doc) for key in keys]
    return _table(("Key", "Takes", "Meaning"), rows) if rows else ""


def reference_page(kinds: Sequence[Kind]) -> str:
    index = [
        (f"[`{kind.name}`](#{kind.name})", "yes" if kind.judges_rows else "no", kind.doc)
        for kind in kinds
    ]
    parts = [_START, _table(("Check", "Row check", "Meaning"), index)]
    for title, keys in shared_keys().items():
        parts += [f"## {title}", _keys(keys)]
    for kind in kinds:
        example = kind.example and f"```yaml\nchecks:\n  - {kind.example}\n```"
        origin = kind.package and f"From the package `{kind.package}`."
        parts += [f"## {kind.name}", kind.doc, origin, _keys(kind.keys), example]
    return "\n\n".join(filter(None, parts))
