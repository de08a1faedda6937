"""Each layer uses only those above it in the tables of docs/architecture.md."""

import ast
import re
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

from helpers import ROOT, write

HINT = "if TYPE_CHECKING: from parshall.high.b import B"


def layers_under(heading):
    """The paths in the first column of the section's table."""
    section = (ROOT / "docs/architecture.md").read_text().split(f"### {heading}\n")[1]
    cells = re.findall(r"^\| (`.*?) \|", section.split("\n#")[0], re.MULTILINE)
    return [path for cell in cells for path in re.findall("`(.*?)`", cell)]


def includes_in(root):
    """For each file, by its path within `root`, the files that it uses."""
    included = re.compile(r'^\s*#\s*include ["<]parshall/(.*)[">]', re.MULTILINE)
    files = [*root.rglob("*.h"), *root.rglob("*.cc")]
    return {str(file.relative_to(root)): set(included.findall(file.read_text())) for file in files}


def imports_in(root):
    """As `includes_in`. Imports in functions count, and those for hints if they leave a layer."""
    paths = {}
    for file in root.rglob("*.py"):
        parts = file.relative_to(root).with_suffix("").parts
        paths[".".join(["parshall", *parts]).removesuffix(".__init__")] = file.relative_to(root)

    def imported(path, statement):
        package = ".".join(["parshall", *path.parent.parts])
        for node in ast.walk(statement):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                for name in (f"{module}.{alias.name}" for alias in node.names):
                    yield name if name in paths or name == "parshall._core" else module

    def used(path):
        for statement in ast.parse((root / path).read_text()).body:
            is_hint = isinstance(statement, ast.If) and "TYPE_CHECKING" in ast.dump(statement.test)
            for other in filter(None, map(paths.get, imported(path, statement))):
                if not is_hint or other.parts[0] != path.parts[0]:
                    yield str(other)

    return {str(path): set(used(path)) for path in paths.values()}


def violations(uses, layers):
    def rank(path):
        """The longest layer that has the path decides."""
        having = [layer for layer in layers if Path(path).is_relative_to(layer)]
        assert having, f"{path} is in no layer"
        return layers.index(max(having, key=len))

    ranks = {path: rank(path) for path in uses}
    found = [f"{layer} is empty" for at, layer in enumerate(layers) if at not in ranks.values()]
    found += [f"{a} uses {b}" for a in uses for b in uses[a] if ranks[b] > ranks[a]]
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        found.append(f"a cycle of {', '.join(sorted(set(error.args[1])))}")
    return sorted(found)


def test_cpp_is_in_layers():
    assert violations(includes_in(ROOT / "src/parshall"), layers_under("C++")) == []


def test_python_is_in_layers():
    assert violations(imports_in(ROOT / "python/parshall"), layers_under("Python")) == []


@pytest.mark.parametrize(
    ("read", "path", "text", "violation"),
    [
        (includes_in, "low/a.cc", '#include "parshall/high/b.h"', "low/a.cc uses high/b.h"),
        (imports_in, "low/a.py", "import parshall.high.b", "low/a.py uses high/b.py"),
        (imports_in, "low/a.py", "def f(): from ..high import b", "low/a.py uses high/b.py"),
        (imports_in, "low/a.py", HINT, "low/a.py uses high/b.py"),
        (imports_in, "high/a.py", "from .c import x", "a cycle of high/a.py, high/c.py"),
    ],
)
def test_a_violation_is_found(tmp_path, read, path, text, violation):
    for folder in ("low", "high"):
        for name in ("a.cc", "a.py", "b.h", "b.py"):
            write(tmp_path / folder / name, "")
    write(tmp_path / "high/c.py", "from parshall.low import b\nfrom . import a")
    assert violations(read(tmp_path), ["low/", "high/"]) == []
    write(tmp_path / path, text)
    assert violations(read(tmp_path), ["low/", "high/"]) == [violation]
