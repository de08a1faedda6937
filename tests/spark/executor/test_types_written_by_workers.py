"""Workers write the types and the index that the embedded engine does."""

import pandas as pd
import pyarrow.parquet as pq

from helpers import write
from parshall._check.run import prepare
from parshall._check.split import check_with_quarantine

SMALL = [{"check": "between", "column": "x", "max": 4, "tolerance": 1}]


def test_json_keeps_its_types(spark, tmp_path):
    data = write(tmp_path / "in.jsonl", '{"x": 1, "s": {"a": [true]}}\n{"x": 9}\n')
    good, bad = tmp_path / "good", tmp_path / "bad.parquet"
    check_with_quarantine(prepare(data, SMALL, spark=spark), str(good), str(bad), False)
    assert pq.read_table(good).to_pylist() == [{"x": 1, "s": {"a": [True]}}]
    assert pq.read_table(bad)["x"].to_pylist() == [9]


def test_an_unnamed_index_is_carried(spark, tmp_path):
    frame = pd.DataFrame({"x": [1, 9, 2]}, index=["a", "b", "c"])
    frame.to_parquet(data := tmp_path / "in.parquet")
    good = tmp_path / "good.parquet"
    check_with_quarantine(prepare(data, SMALL, spark=spark), str(good), None, False)
    pd.testing.assert_frame_equal(pd.read_parquet(good), frame.iloc[[0, 2]])
