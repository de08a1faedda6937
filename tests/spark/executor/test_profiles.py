"""A profile on Spark is the embedded one."""

from datetime import date
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import parshall


def assert_same(ours, embedded):
    assert (ours.rows, ours.notes) == (embedded.rows, embedded.notes)
    for got, wanted in zip(ours.to_dict()["columns"], embedded.to_dict()["columns"], strict=True):
        for figure in ("mean", "stddev"):
            assert got.pop(figure) == pytest.approx(wanted.pop(figure))
        if wanted["estimated"]:
            medians = [column.pop("quantiles")[3]["value"] for column in (got, wanted)]
            assert medians[0] == pytest.approx(medians[1], rel=0.02)
            assert len(got.pop("histogram")) == len(wanted.pop("histogram"))
            got["distribution"] = wanted["distribution"]
        assert got == wanted


def orders(rows=6000):
    numbers = range(rows)
    return pa.table(
        {
            "order_id": np.arange(rows),
            "a.b": [["new", "paid", None][i % 3] for i in numbers],
            "price": pa.array([Decimal(i % 500) / 4 for i in numbers], pa.decimal128(9, 2)),
            "day": [date(2024, 1 + i % 12, 1) for i in numbers],
            "to": [{"zip": i % 70, "tags": ["x"] * (i % 3)} if i % 5 else None for i in numbers],
            "extra": pa.array(
                [[("k", i % 2 == 0)] for i in numbers], pa.map_(pa.utf8(), pa.bool_())
            ),
        }
    )


def test_a_frame(session, frame_of):
    table = orders()
    frame = frame_of(table)
    assert_same(parshall.profile(frame), parshall.profile(table))
    assert_same(parshall.profile(frame.filter("order_id < 0")), parshall.profile(table[:0]))


def test_files(spark, tmp_path):
    pq.write_table(orders(), tmp_path / "a.parquet", row_group_size=1000)
    (tmp_path / "json").mkdir()
    (tmp_path / "json" / "1.jsonl").write_text('{"n": 1, "o": {"b": [1, 2], "a": "x"}}\n' * 9)
    (tmp_path / "json" / "2.jsonl").write_text('{"n": 2.5, "o": {"c": true}}\n{"n": "NA"}\n')
    for path in (tmp_path / "a.parquet", tmp_path / "json"):
        assert_same(parshall.profile(path, spark=spark), parshall.profile(path))


def test_a_bad_file_is_named_by_the_worker(spark, tmp_path):
    (tmp_path / "a.csv").write_text("a,b\n" + "1,2\n" * 400_000 + "3\n4,5\n")
    with pytest.raises(parshall.Error, match=r"Spark worker.*a\.csv, line 400002") as raised:
        parshall.profile(tmp_path / "a.csv", spark=spark)
    assert raised.value.kind == "data"


def test_suggest_tries_a_key_on_the_same_engine(session, frame_of):
    table = orders()
    suite = parshall.suggest(frame_of(table))
    assert suite == parshall.suggest(table)
    assert '\n  - {check: unique, column: "order_id"}' in suite
