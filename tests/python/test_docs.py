"""The manual's examples run, and its links lead somewhere."""

import re
import shutil

import pytest

from helpers import ROOT, cli, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PYTHON_BLOCK = re.compile(r"^```python\n(.*?)^```$", re.DOTALL | re.MULTILINE)
LOCAL_LINK = re.compile(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)")


def name_of(page):
    return page.name


@pytest.mark.parametrize("page", [p for p in PAGES if "```python" in p.read_text()], ids=name_of)
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    text = page.read_text()
    blocks = list(PYTHON_BLOCK.finditer(text))
    assert len(blocks) == text.count("```python")
    namespace = {"__name__": "__main__"}
    for block in blocks:
        # Padded, so that a traceback gives the line in the page.
        padding = "\n" * text.count("\n", 0, block.start(1))
        exec(compile(padding + block[1], page, "exec"), namespace)


def test_the_readme_shows_what_the_command_prints(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    blocks = dict(re.findall(r"^```(\w+)\n(.*?)^```$", PAGES[0].read_text(), re.DOTALL | re.M))
    write(tmp_path / "suite.yaml", blocks["yaml"])
    command, shown = blocks["console"].split("\n", 1)
    assert cli(*command.removeprefix("$ parshall ").split()).stdout == shown


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for path, anchor in LOCAL_LINK.findall(page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors_of(target)
