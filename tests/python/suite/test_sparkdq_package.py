"""SparkDQ configs give the answers that the sparkdq package gives, on real files."""

import json

import pyarrow as pa
import pytest

import parshall
import sparkdq_configs as configs
from helpers import ROOT, cli, write
from parshall._suite.importers.sparkdq.checks import CONVERTERS

pytestmark = pytest.mark.shared

DATA = ROOT.parent / "shared" / "data"
FILES = {
    "birdstrikes": DATA / "birdstrikes.csv",
    "airports": DATA / "airports.csv",
    "flights": DATA / "flights-airport.csv",
    "penguins": DATA / "penguins.json",
}
CONFIGS = {name: getattr(configs, name.upper()) for name in FILES}
# The figure of an aggregate check that is ours too.
FIGURES = ("actual_row_count", "actual_ratio", "distinct_ratio", "missing_foreign_keys")


@pytest.fixture(scope="module")
def frames(spark):
    def read(path):
        if path.suffix == ".json":
            return spark.read.json(str(path), multiLine=True)
        return spark.read.csv(str(path), header=True, inferSchema=True, escape='"')

    return {name: read(path).cache() for name, path in FILES.items()}


def run_sparkdq(frame, config, references=None):
    from sparkdq.engine import BatchDQEngine
    from sparkdq.management import CheckSet

    checks = CheckSet()
    checks.add_checks_from_dicts(config)
    return BatchDQEngine(checks).run_batch(frame, references)


def answers_of_sparkdq(frame, config, references):
    """For each id: whether it passed, and its failed rows or its figure."""
    result = run_sparkdq(frame, config, references)
    answers = {}
    for done in result.aggregate_results:
        figure = next((done.metrics[name] for name in FIGURES if name in done.metrics), None)
        answers[done.check_id] = (done.passed, figure)
    if flags := [check["check-id"] for check in config if check["check-id"] not in answers]:
        failed = result.df.selectExpr(*(f"count_if({flag})" for flag in flags)).first()
        answers |= {flag: (count == 0, count) for flag, count in zip(flags, failed, strict=True)}
    return answers


def assert_agrees(report, expected):
    assert [check.message for check in report.checks if check.status == "error"] == []
    answers = {}
    for check in report.checks:
        figure = check.value if check.failed_rows is None else check.failed_rows
        answers[check.id] = (
            check.status == "passed",
            None if expected[check.id][1] is None else figure,
        )
    assert answers == expected


def test_every_check_of_the_package_is_converted_and_compared():
    import sparkdq.checks  # noqa: F401
    from sparkdq.plugin.check_config_registry import CheckConfigRegistry

    compared = {check["check"] for config in CONFIGS.values() for check in config}
    assert set(CheckConfigRegistry.list_registered()) == set(CONVERTERS) == compared
    assert len(compared) == 33


@pytest.mark.parametrize("name", FILES)
def test_the_answers_are_the_same(name, frames, tmp_path):
    config = CONFIGS[name]
    expected = answers_of_sparkdq(frames[name], config, frames)
    assert {passed for passed, _ in expected.values()} == {True, False}

    path = write(tmp_path / "config.json", json.dumps(config, indent=2))
    converted = write(tmp_path / "suite.yaml", cli("convert", path).stdout)
    for suite in (config, path, converted):
        assert_agrees(parshall.check(FILES[name], suite, refs=FILES), expected)
    assert_agrees(parshall.check(frames[name], config, refs=frames), expected)


def test_dates_drop_the_time_of_day_and_timestamps_keep_it(spark):
    times = ["2024-01-30 23:59:59", "2024-01-31 00:00:00", "2024-01-31 10:00:00", "2024-02-01"]
    text = pa.array([*times, None])
    table = pa.table({"text": text, "time": text.cast("timestamp[us]")})
    config = configs.numbered(
        *(
            check
            for kind in ("date", "timestamp")
            for column in table.column_names
            for bounds in [("2024-01-30", "2024-01-31"), ("2024-01-31 09:00", "2024-02")]
            for check in configs.ranges(kind, [column], *bounds)
        )
    )
    frame = spark.createDataFrame(table)
    assert_agrees(parshall.check(table, config), answers_of_sparkdq(frame, config, None))


def test_the_faults_that_are_not_copied_are_real(spark):
    table = pa.table({"a": [5, None, 5], "b": ["x", "x", "z"]})
    frame = spark.createDataFrame(table)

    positive = configs.numbered({"check": "numeric-min-check", "columns": ["a"], "min-value": 0})
    theirs = run_sparkdq(frame, positive)
    assert theirs.pass_df().count() + theirs.fail_df().count() == 2
    assert parshall.check(table, positive).checks[0].skipped_rows == 1

    lists = {"a": [5], "b": ["x"]}
    known = configs.numbered({"check": "is-contained-in-check", "allowed-values": lists})
    assert answers_of_sparkdq(frame, known, None) == {"q0": (True, 0)}
    assert parshall.check(table, known).checks[0].failed_rows == 1

    complete = configs.numbered({"check": "columns-are-complete-check", "columns": ["a"]})
    with pytest.raises(TypeError):
        run_sparkdq(frame.limit(0), complete)
    assert parshall.check(table[:0], complete).status == "passed"
