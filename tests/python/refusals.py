"""The error of a run that must be refused. Not in helpers, which Spark's workers import."""

import pytest

import parshall

ROW_COUNT = [{"check": "row_count", "min": 0}]


def refusal(data, suite=ROW_COUNT):
    with pytest.raises(parshall.Error) as raised:
        parshall.check(data, suite)
    return raised.value
