"""What `parshall checks` prints, for people and for programs."""

import shutil
import textwrap
from collections.abc import Iterator, Sequence

from parshall._suite.catalogue import Key, Kind, shared_keys

_WIDEST = 100


def as_json(kinds: Sequence[Kind]) -> list[dict[str, object]]:
    return [
        {
            "check": kind.name,
            "doc": kind.doc,
            "judges_rows": kind.judges_rows,
            "package": kind.package or None,
            "keys": [key._asdict() for key in kind.all_keys.values()],
            "example": kind.example or None,
        }
        for kind in kinds
    ]


def as_text(kinds: Sequence[Kind]) -> str:
    blocks = [_describe(kind) for kind in kinds]
    blocks += [[title, *_keys(keys)] for title, keys in shared_keys().items()]
    return "\n\n".join("\n".join(block) for block in blocks)


def _wrapped(start: str, text: str) -> str:
    width = max(min(shutil.get_terminal_size().columns, _WIDEST), len(start) + 30)
    return textwrap.fill(text, width, initial_indent=start, subsequent_indent=" " * len(start))


def _describe(kind: Kind) -> list[str]:
    remarks = ["row check"] * kind.judges_rows + [f"from {kind.package}"] * bool(kind.package)
    lines = [kind.name + (f" ({', '.join(remarks)})" if remarks else "")]
    lines += [_wrapped("  ", kind.doc), *_keys(kind.keys), kind.example and f"  - {kind.example}"]
    return [line for line in lines if line]


def _keys(keys: Sequence[Key]) -> Iterator[str]:
    for key in keys:
        takes = key.takes + (", required" if key.required else "")
        yield _wrapped(f"    {key.name:12} ", f"({takes}) {key.doc}")
