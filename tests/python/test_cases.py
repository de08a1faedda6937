import gzip

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from ruamel.yaml import YAML

import parshall
from helpers import ROOT, write

CASES = YAML(typ="safe").load(ROOT / "tests/cases/core.yaml")


def type_of(spec):
    match spec:
        case dict():
            return pa.struct([(name, type_of(inner)) for name, inner in spec.items()])
        case [element]:
            return pa.list_(type_of(element))
        case "decimal(4,2)":
            return pa.decimal128(4, 2)
    return pa.type_for_alias(spec)


def table_of(case):
    columns = {}
    for name, (spec, cells) in case["table"].items():
        from_text = any(isinstance(cell, str) for cell in cells)
        columns[name] = pa.array(cells, None if from_text else type_of(spec)).cast(type_of(spec))
    return pa.table(columns)


def data_of(case, form, folder):
    if form.startswith("csv"):
        line, times = case.get("rows", ("", 0))
        text = case["csv"].replace("<rows>", line * times).encode()
        return write(folder / f"data.{form}", gzip.compress(text) if form == "csv.gz" else text)
    table, path = table_of(case), folder / f"data.{form}"
    if form == "parquet":
        pq.write_table(table, path, row_group_size=2, **case.get("parquet", {}))
    elif form == "arrow":
        with pa.ipc.new_file(path, table.schema) as writer:
            writer.write_table(table, max_chunksize=1)
    return table if form == "memory" else path


@pytest.mark.parametrize(
    ("name", "form"),
    [
        (name, form)
        for name, case in CASES.items()
        for form in (["csv", "csv.gz"] if "csv" in case else ["memory", "parquet", "arrow"])
    ],
)
def test_case(name, form, tmp_path):
    case = CASES[name]
    checks = [{k: v for k, v in check.items() if k != "gives"} for check in case["checks"]]
    report = parshall.check(data_of(case, form, tmp_path), checks)
    for result, check in zip(report.to_dict()["checks"], case["checks"], strict=True):
        assert {field: result.get(field, "absent") for field in check["gives"]} == {
            field: pytest.approx(value, rel=1e-12) if isinstance(value, float) else value
            for field, value in check["gives"].items()
        }, result
    assert (report.status, report.scans) == (case["status"], 1)
    for words in case.get("says", []):
        assert words in report.to_json()
