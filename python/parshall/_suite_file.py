"""A YAML 1.2 suite file as JSON, with every key on its own line, so that errors can name it."""

import io
import json
import os
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Literal, NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

from ._errors import Error

_TAG = "tag:yaml.org,2002:"
# Far above any real suite, and low enough that aliases of aliases cannot fill the memory.
_MOST_NODES = 2_000_000
# These keys hold names and text, so `column: 007` is the name 007, not the number 7.
_TEXT_KEYS = {
    *("id", "column", "columns", "by", "ref", "ref_columns", "pattern", "expr", "where"),
    *("format", "timezone", "null_values", "delimiter", "date_format", "sheet"),
    *("check_id", "required_columns", "subset_columns", "reference_dataset", "reference_column"),
}

# What a node is to the suite. In a mapping of the user's own names, `id` is no key of ours.
_Role = Literal["suite", "checks", "settings", "text", "value"]


class Item(NamedTuple):
    """One of the checks: where it is in the JSON, and the line on which it starts."""

    span: slice
    line: int


class SuiteFile(NamedTuple):
    json: str
    items: list[Item]


def read_as_json(path: str | os.PathLike[str]) -> SuiteFile:
    try:
        root = YAML(typ="safe", pure=True).compose(Path(path).read_bytes())
        if root is None:
            raise Error(f"{path}: the suite is empty", "suite")
        writer = _JsonWriter(path)
        writer.write(root, "checks" if isinstance(root, SequenceNode) else "suite")
    except OSError as error:
        raise Error(f"{path}: cannot read the suite: {error.strerror}", "io") from None
    except RecursionError:
        raise Error(f"{path}: the suite is nested too deeply, or holds itself", "suite") from None
    except YAMLError as error:
        raise Error(_describe(path, error), "suite") from None
    return SuiteFile(writer.json.getvalue(), writer.items)


def _describe(path: object, error: YAMLError) -> str:
    if not isinstance(error, MarkedYAMLError) or error.problem_mark is None:
        return f"{path}: this is not YAML: {str(error).splitlines()[0]}"
    mark = error.problem_mark
    cause = ", ".join(filter(None, [error.context, error.problem]))
    return f"{path}, line {mark.line + 1}, column {mark.column + 1}: this is not YAML: {cause}"


def _role_under(key: str, parent: _Role) -> _Role:
    if parent == "suite" and key in ("checks", "source"):
        return "checks" if key == "checks" else "settings"
    if parent in ("suite", "settings") and key.replace("-", "_") in _TEXT_KEYS:
        return "text"
    return "value"


class _JsonWriter:
    def __init__(self, path: object) -> None:
        self.json = io.StringIO()
        self.items: list[Item] = []
        self._path = path
        self._line = 0
        self._nodes = 0

    def write(self, node: Node, role: _Role) -> None:
        self._visit(node)
        self._reach(node)
        put = self.json.write
        if isinstance(node, MappingNode):
            put("{")
            for position, (key, value) in enumerate(self._members(node)):
                put("," if position else "")
                self.write(key, "text")
                put(":")
                self.write(value, _role_under(key.value, role))
            put("}")
        elif isinstance(node, SequenceNode):
            put("[")
            for position, item in enumerate(node.value):
                put("," if position else "")
                if role == "checks":
                    self._write_check(item)
                else:
                    self.write(item, role)
            put("]")
        else:
            put(self._scalar(node, as_text=role == "text"))

    def _write_check(self, node: Node) -> None:
        self._reach(node)
        start, line = self.json.tell(), self._line + 1
        self.write(node, "settings")
        self.items.append(Item(slice(start, self.json.tell()), line))

    def _reach(self, node: Node) -> None:
        if node.start_mark.line > self._line:
            self.json.write("\n" * (node.start_mark.line - self._line))
            self._line = node.start_mark.line

    def _visit(self, node: Node) -> None:
        self._nodes += 1
        if self._nodes > _MOST_NODES:
            raise self._error(node, f"the suite expands to over {_MOST_NODES:,} values")

    def _members(self, node: Node) -> list[tuple[Node, Node]]:
        """With `<<` merged in. The mapping's own keys win, then the earlier merged ones."""
        self._visit(node)
        if not isinstance(node, MappingNode):
            raise self._error(node, "<< takes a mapping or a list of mappings")
        if not all(isinstance(key.value, str) for key, _ in node.value):
            raise self._error(node, "a key must be text; quote a value that starts with { or [")
        members = [(key, value) for key, value in node.value if key.tag != _TAG + "merge"]
        for key, value in node.value:
            if key.tag == _TAG + "merge":
                for merged in value.value if isinstance(value, SequenceNode) else [value]:
                    taken = {name.value for name, _ in members}
                    members += [m for m in self._members(merged) if m[0].value not in taken]
        return members

    def _scalar(self, node: Node, as_text: bool) -> str:
        kind, text = str(node.tag).removeprefix(_TAG), str(node.value)
        if kind not in {"str", "int", "float", "bool", "null", "timestamp", "value"}:
            raise self._error(
                node, f"the tag {node.tag} is not supported; quote text that starts with !"
            )
        if kind == "null" and not (as_text and text):
            return "null"
        if as_text or kind not in {"int", "float", "bool"}:
            return json.dumps(text)
        if kind == "bool":
            return text.lower()
        digits = text.replace("_", "").lower().replace(".inf", "inf").replace(".nan", "nan")
        try:
            based = digits.lstrip("+-").startswith(("0x", "0o", "0b"))
            return str(int(digits, 0) if based else Decimal(digits))
        except (ValueError, InvalidOperation):
            return json.dumps(text)

    def _error(self, node: Node, message: str) -> Error:
        return Error(f"{self._path}, line {node.start_mark.line + 1}: {message}", "suite")
