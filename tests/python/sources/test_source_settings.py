"""parshall.source and --source: a source block for any data."""

import json

import pyarrow as pa
import pytest

import parshall
from helpers import Measured, cli, suite_file, write

TEXT = "town;n\nŁódź;1.250\nKraków;k.A.\nTotal;1.250\n"
SETTINGS = {"encoding": "cp1250", "decimal": ",", "null_values": ["k.A."], "footer_rows": 1}
FLAGS = ["encoding=cp1250", "decimal=,", "null_values=k.A.", "footer_rows=1"]
FOUND = {"check": "foreign_key", "column": "town", "ref": "towns"}


@pytest.fixture
def path(tmp_path):
    return write(tmp_path / "a.csv", TEXT.encode("cp1250"))


def flags(prefix=""):
    return [part for flag in FLAGS for part in ("--source", prefix + flag)]


def test_settings_serve_wherever_a_path_does(path, tmp_path):
    data = parshall.source(path, **SETTINGS)
    assert parshall.check(data, [Measured("sum(n)")]).checks[0].value == 1250
    assert parshall.split(data, [{"check": "not_null", "column": "n"}]).failed.num_rows == 1
    assert parshall.profile(data)["n"].max == 1250
    assert parshall.Session().read(data).collect() == [("Łódź", 1250), ("Kraków", None)]
    towns = pa.table({"town": ["Łódź", "Total"]})
    assert parshall.check(towns, [FOUND], refs={"towns": data}).checks[0].failed_rows == 1
    report = parshall.check(path, write(tmp_path / "suite.yaml", parshall.suggest(data)))
    assert (report.status, report.rows) == ("passed", 2)


def test_each_key_takes_the_place_of_the_suites(path):
    suite = {"source": {**SETTINGS, "decimal": "."}, "checks": [Measured("sum(n)")]}
    assert parshall.check(path, suite).checks[0].value == 1.25
    assert parshall.check(parshall.source(path, decimal=","), suite).checks[0].value == 1250


def test_ragged_lines_are_counted_once_wherever_that_is_asked(tmp_path):
    data = parshall.source(write(tmp_path / "a.csv", "a,b\n1,2\n3\n"), ragged_lines="fail")
    for block in ({}, {"ragged_lines": {"tolerance": 1}}):
        report = parshall.check(data, {"source": block, "checks": [Measured("sum(a)")]})
        assert [check.status for check in report.checks] == ["passed", "failed"]


def test_kept_state_follows_the_settings(path, tmp_path):
    for decimal, total in ((",", 1250), (".", 1.25)):
        data = parshall.source(path, **{**SETTINGS, "decimal": decimal})
        report = parshall.check(data, [Measured("sum(n)")], state=tmp_path / "state")
        assert report.checks[0].value == total


def test_the_flag(path, tmp_path):
    suite = suite_file(tmp_path, {"check": "metric", "expr": "sum(n)", "min": 1250})
    assert cli("check", suite, path, *flags()).returncode == 0
    profile = json.loads(cli("profile", path, "--format", "json", *flags()).stdout)
    assert profile["rows"] == 2
    typed = ["--source", "types={n: string}", "--source", "types.town=string"]
    assert '"types":{"n":"string","town":"string"}' in cli("suggest", path, *flags(), *typed).stdout


def test_the_flag_for_a_reference(path, tmp_path):
    data = write(tmp_path / "b.csv", "town,k\nŁódź,1\n")
    arguments = ["check", suite_file(tmp_path, FOUND), data, "--ref", f"towns={path}"]
    refused = cli(*arguments)
    assert (refused.returncode, "--source towns.KEY=VALUE" in refused.stdout) == (2, True)
    assert cli(*arguments, *flags("towns.")).returncode == 0


def test_a_footer_in_a_reference_says_whose_setting_it_needs(tmp_path):
    towns = write(tmp_path / "r.csv", "town,n\nBonn,3\nBern,4\nTotal,7\n")
    with pytest.raises(parshall.Error, match=r"--source towns\.KEY=VALUE"):
        parshall.check(pa.table({"town": ["Bonn"]}), [FOUND], refs={"towns": towns})


def test_a_mistake_in_the_settings(path, tmp_path):
    with pytest.raises(parshall.Error, match="did you mean 'decimal'"):
        parshall.source(path, decimals=",")
    with pytest.raises(parshall.Error, match="for a path"):
        parshall.source(pa.table({"a": [1]}), decimal=",")
    done = cli("profile", path, "--source", "decimal=,", "--source", "decimal=.")
    assert (done.returncode, "gives decimal twice" in done.stderr) == (2, True)
