"""Runs over no rows, and the count of what the suite's `where` leaves out."""

import pyarrow as pa

import parshall
from states import save

NO_NULLS = {"check": "metric", "expr": "count_if(x IS NULL)", "max": 0}


def test_a_frame(frame_of):
    frame = frame_of(pa.table({"x": [1, 2, 3]}))
    for more, expected in [
        ({"where": "x > 1"}, ("passed", 2, 1)),
        ({"where": "x > 5"}, ("warned", 0, 3)),
        ({"where": "x > 5", "allow_empty": True}, ("passed", 0, 3)),
    ]:
        report = parshall.check(frame, {**more, "checks": [NO_NULLS]})
        assert (report.status, report.rows, report.left_out_rows) == expected


def test_files_that_are_ruled_out(spark, tmp_path):
    for day in (1, 2):
        save(tmp_path / f"day={day}/a.parquet", x=[1, 2, 3])
    suite = {"where": "day = 1 AND x > 5", "allow_empty": True, "checks": [NO_NULLS]}
    report = parshall.check(tmp_path, suite, spark=spark)
    assert (report.status, report.left_out_rows, report.left_out_files) == ("passed", 3, 1)
