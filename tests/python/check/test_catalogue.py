"""Parameters, samples and ragged lines, where a case in tests/cases cannot say it."""

import parshall
from helpers import cli, write


def test_a_parameter_is_a_value_and_never_sql(tmp_path):
    suite = write(tmp_path / "s.yaml", "checks:\n- {check: satisfies, expr: 'c = :name'}\n")
    data = write(tmp_path / "t.csv", "c\nx' OR 'a'='a\n")
    assert cli("check", suite, data, "--param", "name=x' OR 'a'='a").returncode == 0
    assert cli("check", suite, data, "--param", "name=y' OR 'a'='a").returncode == 1
    unbound = cli("check", suite, data)
    assert (unbound.returncode, ":name has no value" in unbound.stdout) == (2, True)


def test_samples_are_as_many_as_asked_for(tmp_path):
    path = write(
        tmp_path / "t.csv", "n\n" + "".join(f"{7700 + i}\n" for i in range(30)) + "secret\n"
    )
    suite = [
        {"check": "between", "column": "n", "max": 0},
        {"check": "metric", "expr": "sum(n)", "min": 0},
    ]
    for wanted in (0, 1, 3, 20):
        assert len(parshall.check(path, suite, samples=wanted).checks[0].samples) == wanted
    hidden = parshall.check(path, suite, samples=0)
    assert "secret" in parshall.check(path, suite).to_json()
    assert "secret" not in hidden.to_json()
    assert "line 32: a value could not be used" in hidden.checks[1].message


def test_without_samples_a_value_is_not_taken_for_a_place():
    suite = [{"check": "metric", "expr": "cast(max(seat) AS int)", "min": 0}]
    report = parshall.check(pa.table({"seat": ["secret, row 12: aisle"]}), suite, samples=0)
    assert report.checks[0].message == "a value could not be used; a run with samples shows it"


def test_counting_ragged_lines_adds_no_column(tmp_path):
    checks = [{"check": "schema", "columns": {"a": "int", "b": "int"}}, {"check": "unique"}]
    suite = {"source": {"ragged_lines": "fail"}, "checks": checks}
    _, schema, unique = parshall.check(write(tmp_path / "t.csv", "a,b\n1,2\n1,2\n"), suite).checks
    assert (schema.status, unique.samples[0].values) == ("passed", "a = 1, b = 2 in 2 rows")
