"""All that is exported is in the manual, and stays as it is."""

import re

import pytest

import parshall
import python_reference
from helpers import ROOT
from manual import PAGES, code_of
from public_api import cpp_names, flags, listing, python_api

REFERENCE = ROOT / "docs/reference/python-api.md"
# The reference has every name by construction, so it cannot show that the manual explains one.
CODE = {page: code_of(page) for page in PAGES if page != REFERENCE}


def has(code, word):
    return re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", code) is not None


def undocumented(wanted):
    """The lists of words that no one page has in its code."""
    return [
        words
        for words in wanted
        if not any(all(has(code, word) for word in words) for code in CODE.values())
    ]


def test_each_python_name_is_on_a_page_with_its_class_and_its_options():
    wanted = [[re.match(r"\w+", e.owner)[0], e.name, *e.options] for e in python_api()]
    assert ["parshall", "profile", "threads", "spark"] in wanted
    assert undocumented(wanted) == []


def test_each_flag_is_on_a_page_with_its_command():
    wanted = [[entry.owner, entry.name] for entry in flags() if entry.name != "--help"]
    assert ["parshall check", "--samples"] in wanted
    assert undocumented(wanted) == []


def test_each_cpp_symbol_is_on_the_cpp_page():
    names = {part.lstrip("~") for name in cpp_names() for part in name.split("::")}
    assert {"Run", "Suite", "FromJson"} <= names
    code = CODE[ROOT / "docs/guides/cpp.md"]
    assert sorted(name for name in names if not has(code, name)) == []


def test_the_python_reference_is_current():
    hint = f"run: python tests/python/python_reference.py > {REFERENCE.relative_to(ROOT)}"
    assert python_reference.page() == REFERENCE.read_text(), hint


@pytest.mark.parametrize(
    "module", [parshall, parshall.checks, parshall.functions, parshall.testing]
)
def test_a_module_shows_only_what_it_exports(module):
    assert dir(module) == sorted(module.__all__)


def test_nothing_that_was_released_has_changed():
    """After an addition: python tests/python/public_api.py > tests/golden/api.txt"""
    assert listing().splitlines() == (ROOT / "tests/golden/api.txt").read_text().splitlines()
