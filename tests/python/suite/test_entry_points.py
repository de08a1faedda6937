"""Checks that installed packages offer by name."""

import json
import os
import re
import subprocess
import sys

import jsonschema
import pyarrow as pa
import pytest

import parshall
from helpers import cli, counts, one, write
from plugins import install, install_acme

TABLE = pa.table({"x": [2, 3, 4, None], "k": ["a", "b", "a", "b"]})
SUITE = """\
checks:
  - {check: not_null, column: k}
  - check: multiple_of
    column: x
    step: 2
    tolerance: 0.5
  - {check: row_count, min: 1}
  - {check: total-check, check-id: small, column: x, most: 8.5, severity: warning}
  - {check: kind_of_data}
"""


@pytest.fixture(autouse=True)
def site(tmp_path, monkeypatch):
    install_acme(tmp_path / "site")
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
    return tmp_path / "site"


def test_they_run_in_the_order_of_the_file(tmp_path):
    report = parshall.check(TABLE, write(tmp_path / "suite.yaml", SUITE))
    names = ["not_null", "multiple_of", "row_count", "total-check", "kind_of_data"]
    assert [check.check for check in report.checks] == names
    even, total = report.checks[1], report.checks[3]
    assert (counts(even), even.status) == ((3, 1, 1), "passed")
    assert (total.id, total.value, total.status, report.status) == ("small", 9, "failed", "warned")
    assert one(TABLE, check="multiple_of", column="x", step=2, tolerance=0.5).id == even.id


def test_they_take_the_common_keys():
    even = {"check": "multiple_of", "column": "x", "step": 2}
    assert counts(one(TABLE, **even, where="k = 'b'", nulls="fail")) == (2, 2, 0)
    by_k = one(TABLE, **even, by=["k"], tolerance=0.5)
    assert (by_k.status, by_k.judged_groups, by_k.failed_groups) == ("failed", 2, 1)
    assert one(TABLE, check="total-check", column="x", most=5, by=["k"]).failed_groups == 1
    no_groups = {"check": "total-check", "column": "x", "most": 5, "by": ["k"]}
    assert parshall.check(TABLE[:0], [no_groups]).status == "warned"
    assert parshall.check(TABLE[:0], [{**no_groups, "allow_empty": True}]).status == "passed"


def test_a_check_in_python_takes_by():
    from acme import Total

    result = Total("x", most=5, by=["k"]).run(TABLE)
    assert (result.judged_groups, result.failed_groups) == (2, 1)
    assert result.id != Total("x", most=5).run(TABLE).id
    with pytest.raises(parshall.Error, match="by must be a list of column names"):
        Total("x", most=5, by=[1]).run(TABLE)


@pytest.mark.parametrize(
    ("check", "message"),
    [
        ("{check: multiple_off, column: x}", "did you mean 'multiple_of'"),
        ("{check: multiple_of}", "the key 'column' is missing"),
        ("{check: multiple_of, column: x, stepp: 2}", "unknown key 'stepp'; did you mean 'step'"),
        ("{check: multiple_of, column: x, step: two}", "step must be a number, not 'two'"),
        ("{check: multiple_of, column: x, step: 2, step: 3}", "'step' is given twice"),
        ("{check: multiple_of, column: x, step: 0}", "ValueError: a step of 0"),
        ("{check: multiple_of, column: x, tolerance: 5}", "write 5% as 0.05"),
        ("{check: multiple_of, column: x, allow_empty: never}", "must be true or false"),
        ("{check: multiple_of, column: x, id: small}", "duplicate id 'small'"),
        ("{check: total-check, column: x, of: avg}", "of must be sum or max, not 'avg'"),
        ("{check: total-check, column: x, tolerance: 0}", "unknown key 'tolerance'"),
        ("{check: kind_of_data, where: x > 1}", "kind_of_data takes id, severity"),
        ("{check: between, column: x}", "it needs"),
    ],
)
def test_a_mistake_names_its_file_and_line(tmp_path, check, message):
    path = write(tmp_path / "suite.yaml", f"{SUITE}  - {check}")
    wording = f"^{re.escape(str(path))}, line 10, check 6: .*{re.escape(message)}"
    with pytest.raises(parshall.Error, match=wording) as raised:
        parshall.check(TABLE, path)
    assert raised.value.kind == "suite"


def test_a_package_at_fault_is_named_and_harms_no_other(site):
    install(site, "broken", "import gone_missing", {"lost": "Lost", "not_null": "Lost"})
    install(site, "rival", "Rival = 1", {"kind_of_data": "Rival", "odd": "Rival"})
    faults = {
        "lost": "'lost' of broken cannot be loaded: ModuleNotFoundError",
        "kind_of_data": "acme and rival each offer a check 'kind_of_data'",
        "odd": "'odd' of rival is no RowCheck",
    }
    listing = cli("checks")
    for name, message in faults.items():
        with pytest.raises(parshall.Error, match=message):
            one(TABLE, check=name)
        assert message in listing.stderr
    assert counts(one(TABLE, check="not_null", column="x")) == (4, 1, 0)
    assert "broken:Lost is not used, since 'not_null' is built in" in listing.stderr
    assert "multiple_of (row check, from acme)\n  The value is a whole" in listing.stdout


def test_built_in_checks_look_for_no_package():
    script = """
import sys, parshall._suite.suite as suite
suite.read_suite([{"check": "row_count", "min": 1}]).build()
assert not {"parshall._suite.plugins", "parshall._suite.importers", "acme"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_they_are_listed_and_in_the_schema():
    (listed,) = json.loads(cli("checks", "multiple_of", "--format", "json").stdout)
    assert (listed["package"], listed["doc"]) == ("acme", "The value is a whole number of steps.")
    keys = {key["name"]: (key["form"], key["required"]) for key in listed["keys"]}
    assert (keys["column"], keys["step"]) == (("text", True), ("number", False))

    schema = jsonschema.Draft7Validator(json.loads(cli("checks", "--format", "json-schema").stdout))
    assert schema.is_valid({"checks": [{"check": "multiple_of", "column": "x", "by": ["k"]}]})
    assert not schema.is_valid({"checks": [{"check": "multiple_of", "column": "x", "step": "a"}]})


def test_convert_keeps_them(tmp_path):
    text = "- {check: total-check, check-id: small, column: x, most: 8.5}\n"
    assert cli("convert", write(tmp_path / "config.yaml", text)).stdout.endswith(text)
