"""JSON arrays, and fields that first appear late in a file."""

import json

import pyarrow as pa
import pytest

import parshall
from helpers import Measured, counts, write
from saved_files import MANY, read, refusal, run


@pytest.mark.parametrize("how", ["check", "split", "state", "partition"])
def test_a_reference_is_opened_once_however_often_the_suite_is_planned(tmp_path, how):
    path = write(tmp_path / "a.jsonl", '{"k": 1}\n' * MANY + '{"k": 2, "late": 1}\n')
    suite = [{"check": "foreign_key", "column": "k", "ref": "keys"}, Measured("count(late)")]
    options = {"refs": {"keys": pa.table({"k": [1]}).to_reader()}}
    if how in ("state", "partition"):
        options |= {"state": tmp_path / "state", "partition": "a" if how == "partition" else None}
    if how == "split":
        report = parshall.split(path, suite, **options).report
    else:
        report = parshall.check(path, suite, **options)
    assert (counts(report.checks[0]), report.checks[1].value) == ((MANY + 1, 1, 0), 1)


def test_the_search_for_late_fields_is_a_scan(tmp_path):
    large = write(tmp_path / "a.jsonl", '{"k": 1}\n' * MANY + '{"late": 1}\n')
    small = write(tmp_path / "b.jsonl", '{"k": 1}\n{"late": 1}\n')
    late = [Measured("count(late)")]
    assert (run(large, "count(k)").scans, parshall.check(small, late).scans) == (1, 1)
    scans = [parshall.check(large, late, state=tmp_path / "state").scans for _ in range(2)]
    assert scans == [2, 0]


@pytest.mark.parametrize("indent", [None, 1])
def test_a_json_array_of_many_blocks(tmp_path, indent):
    rows = [{"n": n, "s": '},{"\\', "in": {"l": [{}]}} for n in range(40_000)] + [{"n": "x"}]
    text = json.dumps(rows, indent=indent)
    path = write(tmp_path / "a.json", text)
    assert read(path, "count(*)", "max(s)")[0] == [40_001, '},{"\\']
    place = f"line {text.count(chr(10)) - 2}" if indent else "row 40001"
    assert f"{place}: n is 'x'" in run(path, "sum(n)").checks[0].message
    for end in [-1, -5]:
        assert "cut short" in refusal(write(path, text[:end]))


def test_whole_rows_have_the_fields_that_come_late(tmp_path):
    early = "".join(f'{{"id": {i}, "pad": "{"x" * 100}"}}\n' for i in range(12_000))
    path = write(tmp_path / "a.jsonl", early + '{"id": -1, "z": 1}\n{"id": -1, "z": 2}\n')
    assert parshall.check(path, [{"check": "unique"}]).checks[0].failed_rows == 0
