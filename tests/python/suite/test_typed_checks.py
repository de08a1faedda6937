"""`parshall.checks`, and results by their ids."""

import inspect
import subprocess
import sys
from datetime import timedelta

import numpy as np
import pyarrow as pa
import pytest
from ruamel.yaml import YAML

import parshall
from helpers import ROOT, write
from parshall import checks
from parshall._suite import typed_checks
from parshall._suite.catalogue import Key, Kind, built_in_kinds, common_keys
from parshall._suite.describe.functions import checks_module

TABLE = pa.table({"price": [5, -1, None], "code": ["a", "a", "b"]})


@pytest.mark.parametrize("kind", built_in_kinds().values(), ids=built_in_kinds())
def test_each_function_makes_the_example_of_its_kind(kind):
    example = YAML(typ="safe").load(kind.example)
    arguments = {key: value for key, value in example.items() if key != "check"}
    if "columns" in arguments and "column" in kind.all_keys:
        arguments["column"] = arguments.pop("columns")
    made = getattr(checks, kind.name)(**arguments)
    assert {
        key: [value] if [value] == made[key] else value for key, value in example.items()
    } == made


def test_they_go_wherever_a_dict_goes():
    suite = [
        checks.between("price", min=0, id="price"),
        checks.not_null(["price", "code"], severity="warning", max_failed_rows=1),
        checks.in_set("code", {"a", "b"}, by="code"),
        checks.unique(),
        checks.row_count(min=":least"),
    ]
    assert suite[0] == {"check": "between", "column": "price", "min": 0, "id": "price"}
    report = parshall.check(TABLE, {"checks": suite}, params={"least": 4})
    assert [bool(result) for result in report] == [False, True, True, True, False]
    assert parshall.split(TABLE, suite[:1]).failed["price"].to_pylist() == [-1]
    assert checks.freshness("at", timedelta(hours=6))["max_age"] == timedelta(hours=6)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: checks.between("price"), "between: it needs min, max"),
        (lambda: checks.between("price", min="low"), "between: min must be"),
        (lambda: checks.between("price", min=object()), "between: min: a suite cannot hold"),
        (lambda: checks.between(None, min=0), "between: the key 'column' is missing"),
        (lambda: checks.format("code", "phone"), "format: format must be email or"),
        (lambda: checks.in_set("code", "ab"), "in_set: values must be a list"),
        (lambda: checks.not_null("code", tolerance=5), "not_null: tolerance is a share"),
        (lambda: checks.freshness("at", timedelta(-1)), "freshness: max_age is"),
    ],
)
def test_a_mistake_is_an_error_that_names_the_key(call, words):
    with pytest.raises(parshall.Error, match=f"^{words}"):
        call()


def test_any_kind_gets_a_function(monkeypatch):
    keys = (
        Key("from", "span", 'A \\d and """.'),
        Key("per", "texts", ""),
        Key("within", "mapping", "", required=True),
        Key("how", "text", "", choices=("ks", "js")),
    )
    kind = Kind("while", "Odd.", False, keys, common_keys(False))
    monkeypatch.setattr(typed_checks, "built_in_kinds", lambda: {"while": kind})
    module = {"__package__": "parshall"}
    exec(checks_module([kind]), module)
    function = module["while_"]
    assert str(inspect.signature(function)).startswith("(within: ")
    assert 'from_: A \\d and """.' in function.__doc__
    made = function({"x": 1}, from_=":start", per="k")
    assert made == {"check": "while", "from": ":start", "per": ["k"], "within": {"x": 1}}


def test_importing_parshall_does_not_import_them():
    code = (
        "import sys, parshall; assert 'parshall.checks' not in sys.modules; parshall.checks.unique"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_mypy_rejects_the_wrong_calls_and_no_other(tmp_path):
    """Beside only the modules that hold the types, as the whole package takes mypy far longer."""
    from mypy import api

    for name in "__init__.py", "checks.py", "_suite/__init__.py", "_suite/typed_checks.py":
        write(tmp_path / "parshall" / name, (ROOT / "python/parshall" / name).read_text())
    lines = [
        "import datetime, parshall",
        "parshall.checks.between(['a', 'b'], min=0, max=datetime.timedelta(1), by='c')",
        "parshall.checks.in_set('a', [1, 2], severity='warning')",
        "parshall.checks.between('a', minimum=0)  # wrong",
        "parshall.checks.format('a', 'phone')  # wrong",
        "parshall.checks.matches('a')  # wrong",
        "parshall.checks.not_null('a', max_failed_rows=0.5)  # wrong",
        "parshall.checks.row_count(min=1, tolerance=0.1)  # wrong",
        "parshall.cheks  # wrong",
    ]
    program = write(tmp_path / "program.py", "\n".join(lines))
    flags = ["--config-file=", "--no-site-packages", "--follow-imports=silent"]
    printed, _, _ = api.run([*flags, f"--cache-dir={tmp_path / 'cache'}", str(program)])
    rejected = {int(line.split(":")[1]) for line in printed.splitlines() if ": error:" in line}
    assert rejected == {n for n, line in enumerate(lines, 1) if line.endswith("wrong")}, printed


def test_a_report_gives_a_result_by_its_id():
    report = parshall.check(TABLE, [checks.not_null("code"), checks.unique("code", id="codes")])
    assert (report["not_null:code"], report["codes"]) == tuple(report.checks) == tuple(report)
    with pytest.raises(KeyError, match="no check has the id 'code'; did you mean 'codes'"):
        report["code"]
    with pytest.raises(KeyError):
        report[0]


class Positive(parshall.RowCheck):
    def predicate(self):
        return "price > 0"


def test_a_number_of_rows_may_fail_a_users_check():
    class Lenient(Positive):
        max_failed_rows = 1

    allowed = [Positive(max_failed_rows=n).run(TABLE) for n in (0, 1, np.int64(2))]
    assert [*map(bool, allowed), bool(Lenient().run(TABLE))] == [False, True, True, True]
    assert not Positive(max_failed_rows=1, tolerance=0.4).run(TABLE)
    with pytest.raises(parshall.Error, match="tolerance 0 lets no row fail"):
        Positive(max_failed_rows=1, tolerance=0)
    for wrong in -1, 0.5, "1", True, 2**70:
        with pytest.raises(parshall.Error, match="max_failed_rows must be a count"):
            Positive(max_failed_rows=wrong).run(TABLE)
