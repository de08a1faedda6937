"""Reads the cases in tests/cases, and plays one on any engine. Their README gives the format."""

import dataclasses
import gzip
import re
from datetime import date
from tempfile import mkdtemp

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from ruamel.yaml import YAML

import parshall
from helpers import ROOT, Measured, write

COUNTS = ("judged_rows", "failed_rows", "skipped_rows")
GIVES = {"says", "hides", "marks", *(f.name for f in dataclasses.fields(parshall.CheckResult))}


@dataclasses.dataclass(kw_only=True)
class Case:
    table: dict | None = None
    parquet: dict = dataclasses.field(default_factory=dict)
    no_csv: str = ""
    text: str | list | None = None
    file: str = "data.csv"
    refs: dict = dataclasses.field(default_factory=dict)
    before: dict | None = None
    suite: dict = dataclasses.field(default_factory=dict)
    source: dict | None = None
    yaml: str | list | None = None
    options: dict = dataclasses.field(default_factory=dict)
    each: dict = dataclasses.field(default_factory=dict)
    checks: list = ()
    values: dict = dataclasses.field(default_factory=dict)
    status: str | None = None
    report: dict = dataclasses.field(default_factory=dict)
    notes: list | None = None
    raises: str | None = None
    says: str | list = ()
    hides: str | list = ()

    def __post_init__(self):
        self.checks = [self.each | check for check in self.checks]
        self.gives = [_spelt_out(check.pop("gives", {})) for check in self.checks]
        self.gives += [
            _spelt_out(v) if isinstance(v, dict) else {"value": v} for v in self.values.values()
        ]
        if unknown := set().union(*self.gives) - GIVES:
            raise TypeError(f"unknown keys in gives: {sorted(unknown)}")
        if (self.table is None) == (self.text is None):
            raise TypeError("it needs either a table or a text")
        if self.raises and (any(self.gives) or self.status or self.report or self.notes):
            raise TypeError("a run that raises has no report")
        if not (self.raises or self.status or (self.gives and all(self.gives))):
            raise TypeError("it needs raises, a status, or what each check gives")

    @property
    def forms(self):
        if self.text is not None:
            return ["text", "gzip"]
        if self.raises:
            return ["memory"]
        is_flat = all(isinstance(spec, str) for spec, _ in self.table.values())
        return ["memory", "parquet", "arrow"] + ["csv"] * (is_flat and not self.no_csv)

    def written_suite(self):
        source = {} if self.source is None else {"source": self.source}
        return {**self.suite, **source, "checks": self.checks}

    def data(self, form, folder):
        if self.text is not None:
            text = _joined(self.text).encode()
            if form == "gzip":
                return write(folder / f"{self.file}.gz", gzip.compress(text, 1))
            return write(folder / self.file, text)
        table, path = _table(self.table), folder / f"data.{form}"
        if form == "parquet":
            pq.write_table(table, path, row_group_size=2, **self.parquet)
        elif form == "arrow":
            with pa.ipc.new_file(path, table.schema) as writer:
                writer.write_table(table, max_chunksize=1)
        elif form == "csv":
            pyarrow.csv.write_csv(table, path)
            return parshall.source(path, header_row=1, footer_rows=0)
        return table if form == "memory" else path

    def play(self, data, folder, *, scans=None, **engine):
        """Gives the report, if there is one. `scans` are the counts that the engine may have."""
        suite = self.written_suite()
        suite["checks"] = [*self.checks, *(Measured(expr, id=expr) for expr in self.values)]
        if self.yaml is not None:
            suite = write(folder / "suite.yaml", _joined(self.yaml))
        options = self.options | engine
        options["refs"] = {
            name: write(folder / f"{name}.csv", ref)
            if isinstance(ref, str)
            else _table(ref).to_reader()
            for name, ref in self.refs.items()
        }
        if self.before:
            history = {"history": f"{mkdtemp(dir=folder)}/history", "dataset": "case"}
            parshall.check(_table(self.before), suite, now="2000-01-01", **history)
            options |= history
        if self.raises:
            with pytest.raises(parshall.Error) as raised:
                parshall.check(data, suite, **options)
            assert raised.value.kind == self.raises
            assert self.yaml is None or str(raised.value).startswith(str(suite))
            self._assert_words(f"^{raised.value}".replace(f"{folder}/", ""))
            return None
        report = parshall.check(data, suite, **options)
        self._assert_report(report, scans)
        return report

    def _assert_words(self, text):
        assert [words for words in _listed(self.says) if words not in text] == [], text
        assert [words for words in _listed(self.hides) if words in text] == [], text

    def _assert_report(self, report, scans):
        fields = report.to_dict()
        results = zip(report.checks, fields["checks"], strict=True)
        for gives, (result, as_json) in zip(self.gives, results, strict=True):
            wanted = {key: _near(value) for key, value in gives.items()}
            found = {key: _field(key, value, result, as_json) for key, value in gives.items()}
            assert found == wanted, result
            assert (result.status == "error") == (gives.get("status") == "error") or not gives
        assert {key: fields[key] for key in self.report} == self.report
        assert report.scans in (scans or [self.report.get("scans", 1)])
        assert self.status in (None, report.status), report.to_json()
        if self.notes is not None:
            assert len(report.notes) == len(self.notes), report.notes
            for words, note in zip(self.notes, report.notes, strict=True):
                assert words in f"^{note}$"
        self._assert_words(report.to_json() + str(report))


def _listed(words):
    return [words] if isinstance(words, str) else words


def _joined(text):
    return "".join(part if isinstance(part, str) else part[0] * part[1] for part in _listed(text))


def _spelt_out(gives):
    if isinstance(gives, list):
        return dict(zip(COUNTS, gives, strict=True), status="failed" if gives[1] else "passed")
    if isinstance(gives, str):
        return {"status": gives}
    if "error" in gives:
        return {"says" if k == "error" else k: v for k, v in gives.items()} | {"status": "error"}
    return gives


def _near(value):
    return pytest.approx(value, rel=1e-12) if isinstance(value, float) else value


def _field(key, wanted, result, as_json):
    match key:
        case "says" | "hides":
            is_so = all((words in result.message) == (key == "says") for words in _listed(wanted))
            return wanted if is_so else result.message
        case "marks":
            _, line, caret = result.message.split("\n")
            return line[caret.index("^") :]
        case "samples":
            return [sample.values for sample in result.samples]
        case "worst_groups":
            assert [tuple(group.values()) for group in as_json[key]] == list(result.worst_groups)
            return [f"{group.key}: {group.message}" for group in result.worst_groups]
        case "value" if isinstance(wanted, date):
            return result.value
    return as_json.get(key)


def _type(spec):
    if isinstance(spec, dict):
        return pa.struct([(name, _type(inner)) for name, inner in spec.items()])
    if isinstance(spec, list):
        return pa.list_(_type(*spec))
    if digits := re.fullmatch(r"decimal\((\d+),(\d+)\)", spec):
        return pa.decimal128(*map(int, digits.groups()))
    return pa.timestamp("us", "UTC") if spec == "instant" else pa.type_for_alias(spec)


def _table(columns):
    rows, arrays = max(len(cells) for _, cells in columns.values()), {}
    for name, (spec, cells) in columns.items():
        from_text = any(isinstance(cell, str) for cell in cells)
        padded = cells + [None] * (rows - len(cells))
        arrays[name] = pa.array(padded, None if from_text else _type(spec)).cast(_type(spec))
    return pa.table(arrays)


def read_cases(text, family):
    """A case with `runs` is one for each of them, whose keys take the place of its own."""
    cases = {}
    for title, keys in YAML(typ="safe").load(text).items():
        runs = keys.pop("runs", None)
        for number, run in enumerate(runs or [{}], 1):
            name = f"{family}: {title}" + (f", run {number}" if runs else "")
            try:
                cases[name] = Case(**keys | run)
            except TypeError as error:
                raise TypeError(f"{name}: {error}") from None
    return cases


CASES = {
    name: case
    for path in sorted((ROOT / "tests/cases").glob("*.yaml"))
    for name, case in read_cases(path.read_text("utf-8"), path.stem).items()
}
