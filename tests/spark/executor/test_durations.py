"""Bounds on Spark's own intervals."""

from datetime import timedelta

import parshall
from parshall import checks


def test_the_intervals_of_a_frame_meet_spans(spark):
    frame = spark.range(0, 6, 1, 2).selectExpr("make_dt_interval(0, nullif(id, 0)) AS took")
    suite = [
        checks.between("took", above="1h", max=timedelta(hours=4)),
        checks.metric("avg(took)", max="179m"),
    ]
    rows, average = parshall.check(frame, suite)
    assert (rows.judged_rows, rows.failed_rows) == (5, 2)
    assert (average.status, average.value) == ("failed", timedelta(hours=3))
