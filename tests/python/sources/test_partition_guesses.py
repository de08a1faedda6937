"""Named partitions whose text shows different things about one column."""

import shutil

import pytest

import parshall
from helpers import ROOT, write

BY_KEY = [{"check": "row_count", "min": 1, "by": ["k"]}]
CODES = "k,g\n038.10,a\n038.1,b\n1,c\n"
QUOTED = '{"k":"038.10"}\n{"k":"038.1"}\n{"k":"1"}\n'


def judge(tmp_path, texts, suite=BY_KEY, extension="csv"):
    state = tmp_path / "state"
    for name, text in texts.items():
        data = write(tmp_path / f"{name}.{extension}", text)
        last = parshall.check(data, suite, state=state, partition=name, scope="all").checks[0]
    kept = parshall.check(None, suite, state=state, scope="all").checks[0]
    assert (kept.status, kept.message) == (last.status, last.message)
    return last


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("extension", "codes", "plain"),
    [
        ("csv", CODES, "k,g\n38.1,a\n1,b\n"),
        ("csv", CODES, "k,g\n38,a\n1,b\n"),
        ("jsonl", QUOTED, '{"k":38.1}\n{"k":1}\n'),
    ],
)
def test_codes_in_one_partition_are_named(tmp_path, extension, codes, plain, order):
    texts = dict([("codes", codes), ("plain", plain)][::order])
    result = judge(tmp_path, texts, extension=extension)
    assert result.status == "error"
    assert all(word in result.message for word in ["'plain'", "038.10", "with types"])
    suite = {"source": {"types": {"k": "string"}}, "checks": BY_KEY}
    assert judge(tmp_path / "typed", texts, suite, extension).judged_groups == 4


def test_codes_in_every_partition_are_groups(tmp_path):
    assert judge(tmp_path, {"a": CODES, "b": "k,g\n038.10,a\n07.5,b\n"}).judged_groups == 4


def test_codes_are_no_obstacle_to_a_sum(tmp_path):
    suite = [{"check": "metric", "expr": "sum(k)", "min": 0}]
    result = judge(tmp_path, {"a": CODES, "b": "k,g\n2,a\n"}, suite)
    assert result.value == pytest.approx(79.2)


@pytest.mark.parametrize(("extension", "text"), [("csv", CODES), ("jsonl", QUOTED)])
def test_the_partition_of_an_earlier_release_is_the_one_named(tmp_path, extension, text):
    """The first release kept the same text for BY_KEY as the partition 'old'."""
    shutil.copytree(ROOT / "tests/golden/codes-1" / extension, tmp_path / "state")
    message = judge(tmp_path, {"new": text}, extension=extension).message
    assert "the partition 'old'" in message
    assert "an earlier release" in message
    assert judge(tmp_path, {"old": text}, extension=extension).judged_groups == 3
