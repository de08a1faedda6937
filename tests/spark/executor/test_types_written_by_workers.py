"""Workers write the types and the index that the embedded engine does."""

import pandas as pd
import pyarrow.parquet as pq

import parshall
from helpers import write

SMALL = [{"check": "between", "column": "x", "max": 4, "tolerance": 1}]


def test_json_keeps_its_types(spark, tmp_path):
    data = write(tmp_path / "in.jsonl", '{"x": 1, "s": {"a": [true]}}\n{"x": 9}\n')
    good, bad = tmp_path / "good", tmp_path / "bad.parquet"
    parshall.check(data, SMALL, spark=spark, passed=good, failed=bad)
    assert pq.read_table(good).to_pylist() == [{"x": 1, "s": {"a": [True]}}]
    assert pq.read_table(bad)["x"].to_pylist() == [9]


def test_an_unnamed_index_is_carried(spark, tmp_path):
    frame = pd.DataFrame({"x": [1, 9, 2]}, index=["a", "b", "c"])
    frame.to_parquet(data := tmp_path / "in.parquet")
    good = tmp_path / "good.parquet"
    parshall.check(data, SMALL, spark=spark, passed=good)
    pd.testing.assert_frame_equal(pd.read_parquet(good), frame.iloc[[0, 2]])
