"""Keys and groups give the same report on Spark as they do embedded."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import parshall
from parshall.spark.compat._tables import from_arrow
from parshall.spark.executor import _outcomes

ROWS = 90_000
ORDERS = pa.table(
    {
        "id": [None if i % 1000 == 0 else i % 80_000 for i in range(ROWS)],
        "who": [f"c{i % 977}" for i in range(ROWS)],
        "g": [i % 3 for i in range(ROWS)],
    }
)
CUSTOMERS = pa.table({"who": [f"c{i}" for i in range(900)], "g": [i % 3 for i in range(900)]})
SUITE = {
    "where": "g < :groups",
    "checks": [
        {"check": "unique", "column": "id"},
        {"check": "unique", "columns": ["id", "g"], "nulls": "equal", "by": ["g"]},
        {"check": "foreign_key", "column": "who", "ref": "far"},
        {"check": "foreign_key", "columns": ["who", "g"], "ref": "near", "by": ["g"]},
        {"check": "foreign_key", "column": "who", "ref": "missing"},
        {"check": "distinct_ratio", "column": "who", "min": 0.5, "by": ["g"]},
        {"check": "metric", "expr": "count(DISTINCT id)", "min": 1},
        {"check": "completeness", "column": "id", "min": 1, "by": ["who"]},
    ],
}


@pytest.mark.parametrize("form", ["files", "frame"])
@pytest.mark.core
def test_keys_and_groups(spark, form, tmp_path):
    for first in range(0, ROWS, 30_000):
        pq.write_table(ORDERS.slice(first, 30_000), tmp_path / f"{first}.parquet")
    refs = {"near": CUSTOMERS, "far": CUSTOMERS}
    embedded = parshall.check(tmp_path, SUITE, params={"groups": 2}, refs=refs)
    refs["far"] = from_arrow(spark, CUSTOMERS)
    data = tmp_path if form == "files" else spark.read.parquet(str(tmp_path)).coalesce(2)
    ours = parshall.check(
        data, SUITE, spark=spark, params={"groups": 2}, refs=refs, memory_limit="1MB"
    )
    assert (ours.checks, ours.rows, ours.scans) == (embedded.checks, 60_000, 1)
    assert [result.status for result in ours.checks].count("failed") == 6
    with pytest.raises(parshall.Error, match="is on Spark"):
        parshall.check(tmp_path, SUITE, params={"groups": 2}, refs=refs)


@pytest.mark.parametrize("form", ["files", "frame"])
def test_rows_that_differ_or_are_out_of_order_are_split(spark, form, tmp_path):
    orders = ORDERS.slice(0, 20_000).append_column("n", [[i % 9001 for i in range(20_000)]])
    pq.write_table(orders, tmp_path / "orders.parquet", row_group_size=5000)
    copy = orders.slice(700).set_column(
        2, "g", [[i % 3 if i % 50 else 9 for i in range(700, 20_000)]]
    )
    suite = [
        {"check": "same_rows", "ref": "copy", "key": ["id"]},
        {"check": "increasing", "column": "n", "order_by": ["id"], "per": ["who"]},
        {"check": "metric", "expr": "median(n)", "min": 0, "by": ["g"]},
    ]
    embedded = parshall.split(tmp_path, suite, refs={"copy": copy})
    data = tmp_path if form == "files" else spark.read.parquet(str(tmp_path))
    ours = parshall.split(data, suite, spark=spark, refs={"copy": from_arrow(spark, copy)})
    assert ours.report.checks == embedded.report.checks
    failed = sorted(row.id for row in ours.failed.where("id IS NOT NULL").collect())
    assert failed == sorted(embedded.failed["id"].drop_null().to_pylist())
    assert min(result.failed_rows for result in ours.report.checks[:2]) > 1000


@pytest.mark.before("4.0")
def test_shuffled_keys_come_in_batches_of_bounded_size(spark, setting, tmp_path, monkeypatch):
    """Spark 3.5 ends a batch only by its number of rows."""
    count_keys, log = _outcomes._count_keys, tmp_path / "log"

    def logging_sizes(workers, batches):
        batches = list(batches)
        with log.open("a") as sizes:
            sizes.writelines(f"{batch.nbytes}\n" for batch in batches)
        return count_keys(workers, iter(batches))

    monkeypatch.setattr(_outcomes, "_count_keys", logging_sizes)
    setting("spark.sql.execution.arrow.maxRecordsPerBatch", "64")
    pq.write_table(pa.table({"id": [*range(400_000), 7]}), tmp_path / "a.parquet")
    suite = [{"check": "unique", "column": "id"}]
    report = parshall.check(tmp_path / "a.parquet", suite, spark=spark)
    assert report.checks == parshall.check(tmp_path / "a.parquet", suite).checks
    sizes = list(map(int, log.read_text().split()))
    assert max(sizes) < 500_000 < sum(sizes) / 5
