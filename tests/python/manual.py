"""The manual's code blocks, and how each kind is run.

The blocks of a page run in order, in one folder that has a copy of examples/.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

from helpers import ROOT, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


class Block(NamedTuple):
    page: Path
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page.name}:{self.line}"

    @property
    def commands(self):
        lines = self.text.replace("\\\n", "").splitlines()
        return [command for line in lines if (command := re.sub(r"(^| +)#.*", "", line))]


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def blocks_of(page, *languages):
    """An indented block, and a fenced one without a language, is `text`."""
    blocks = [
        Block(page, token.map[0] + 1, token.info or "text", token.content)
        for token in tokens_of(page)
        if token.type in ("fence", "code_block")
    ]
    return [block for block in blocks if block.language in languages or not languages]


def code_of(page):
    """All that is set as code, in blocks and within lines."""
    inline = [part for token in tokens_of(page) for part in token.children or ()]
    spans = [part.content for part in inline if part.type == "code_inline"]
    return "\n".join(spans + [block.text for block in blocks_of(page)])


def enter(folder, monkeypatch):
    shutil.copytree(ROOT / "examples", folder / "examples")
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


def run_python(block, namespace):
    """One that starts with a comment such as `# checks.py` is saved under that name too."""
    if named := re.match(r"# (\w+\.py)\n", block.text):
        write(Path(named[1]), block.text)
    # Padded, so that a traceback gives the line in the page.
    exec(compile("\n" * block.line + block.text, block.page, "exec"), namespace)


def shell(command):
    """What it prints. Exit status 1 is that of a check that failed, as some examples do."""
    done = subprocess.run(command, shell=True, capture_output=True, text=True, timeout=600)
    allowed = (0, 1) if command.startswith("parshall check ") else (0,)
    assert done.returncode in allowed, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout
