"""The Kafka example, with a real broker, and a driver that is killed in the middle of a batch."""

import contextlib
import json
import os
import signal
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

from helpers import ROOT

EXAMPLE = ROOT / "examples/kafka"
MESSAGES = 300

DRIVER = f"""
import os, signal, sys
from pathlib import Path
from demo import produce, start_spark
from orders import TOPIC, consume, make_sink
from pyspark.sql.functions import udf

broker, folder, is_first = sys.argv[1], Path(sys.argv[2]), sys.argv[3] == "first"
spark = start_spark()
if is_first:
    produce(spark, broker, {MESSAGES})
bad_prices = spark.accumulator("bad_prices")
sink = make_sink(folder, bad_prices)

def watched(batch, number):
    sink(batch, number)
    with (folder / "seen").open("a") as seen:
        print(number, bad_prices.value, file=seen)
    if is_first and number == 1:
        os.killpg(os.getpid(), signal.SIGKILL)  # This process and its JVM.

consume(spark, broker, folder, watched)

copied, servers = spark.accumulator("copied"), {{"kafka.bootstrap.servers": broker}}
count = udf(lambda key: copied.add(1) or key, "binary")
stream = spark.readStream.format("kafka").load(
    subscribe=TOPIC, startingOffsets="earliest", maxOffsetsPerTrigger=200, **servers
)
writer = stream.select(count("key").alias("value")).writeStream.trigger(availableNow=True)
checkpoint = str(folder / "copying")
query = writer.start(format="kafka", topic="copy", checkpointLocation=checkpoint, **servers)
query.awaitTermination()
in_the_sink = spark.read.format("kafka").load(subscribe="copy", **servers).count()
(folder / "copied").write_text(f"{{copied.value}} {{in_the_sink}}")
spark.stop()
"""


def run_driver(broker, folder, which):
    driver = subprocess.Popen(
        [sys.executable, "-c", DRIVER, broker, folder, which],
        cwd=folder,
        env={
            **{name: value for name, value in os.environ.items() if not name.startswith("SPARK_")},
            "PYTHONPATH": os.pathsep.join([str(EXAMPLE), *sys.path]),
            "SPARK_LOCAL_DIRS": str(folder),
        },
        start_new_session=True,
    )
    try:
        return driver.wait(timeout=600)
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(driver.pid, signal.SIGKILL)


@pytest.mark.slow
def test_a_restart_loses_no_message_and_counts_none_twice(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    from broker import running_broker

    with running_broker(tmp_path / "kafka") as broker:
        assert run_driver(broker, tmp_path, "first") == -signal.SIGKILL
        # The second batch has been written, and Spark does not know it.
        assert (tmp_path / "good/batch=1/_SUCCESS").exists()
        assert [path.name for path in (tmp_path / "checkpoint/commits").glob("[0-9]*")] == ["0"]
        assert run_driver(broker, tmp_path, "second") == 0

    corrupt = [n for n in range(MESSAGES) if n % 10 == 3 or n % 50 == 1]
    prices = {n: n + 0.5 if n % 7 else None for n in range(MESSAGES) if n not in corrupt}
    good = pq.read_table(tmp_path / "good").sort_by("id").to_pydict()
    assert list(zip(good["id"], good["price"], strict=True)) == list(prices.items())
    assert sorted(map(int, pq.read_table(tmp_path / "corrupt")["key"].to_pylist())) == corrupt

    batches = [json.loads(path.read_text()) for path in sorted(tmp_path.glob("batch-*.json"))]
    bad_prices = [batch["bad_prices"] for batch in batches]
    decoded = [batch["report"]["checks"][0] for batch in batches]
    assert len(batches) >= 3
    assert sum(bad_prices) == list(prices.values()).count(None)
    assert sum(batch["report"]["rows"] for batch in batches) == MESSAGES
    assert sum(check["failed_rows"] + check["skipped_rows"] for check in decoded) == len(corrupt)

    # Each driver's accumulator grew with its batches, and the second began with the replay.
    seen = [tuple(map(int, line.split())) for line in (tmp_path / "seen").read_text().splitlines()]
    first = [(n, sum(bad_prices[: n + 1])) for n in (0, 1)]
    assert seen == first + [(n, sum(bad_prices[1 : n + 1])) for n in range(1, len(batches))]

    # A stream with Kafka as its sink.
    assert (tmp_path / "copied").read_text() == f"{MESSAGES} {MESSAGES}"
