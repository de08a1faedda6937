"""Reads Avro orders from Kafka, sets the corrupt ones aside, and checks each micro-batch."""

import json
from collections.abc import Callable
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sf
from pyspark.sql.avro.functions import from_avro

import parshall

TOPIC = "orders"
SCHEMA = json.dumps(
    {
        "type": "record",
        "name": "Order",
        "fields": [{"name": "id", "type": "long"}, {"name": "price", "type": "string"}],
    }
)
SUITE = {
    "version": 1,
    "checks": [
        {"id": "decoded", "check": "struct_non_empty", "column": "order", "tolerance": 0.25},
        {"id": "ids", "check": "between", "column": "order.id", "min": 0},
    ],
}

Sink = Callable[[DataFrame, int], None]


def make_sink(folder: Path, bad_prices: parshall.Accumulator) -> Sink:
    """All that a batch writes is under its number, so a replay replaces it."""

    @sf.udf("double")
    def parse(price: str) -> float | None:
        try:
            return float(price)
        except ValueError:
            bad_prices.add(1)
            return None

    def sink(batch: DataFrame, number: int) -> None:
        def write(frame: DataFrame, name: str) -> None:
            frame.write.mode("overwrite").parquet(str(folder / name / f"batch={number}"))

        report = parshall.check(batch, SUITE)
        if report.status in ("failed", "error"):
            raise RuntimeError(f"batch {number} is not written:\n{report}")

        # A corrupt message gives a struct of nulls, and one without a value gives null.
        is_good = batch.order.isNotNull() & parshall.is_struct_non_empty("order")
        write(batch.filter(~is_good).drop("order"), "corrupt")
        orders = batch.filter(is_good).select("order.*")
        write(orders.withColumn("price", parse("price")), "good")

        summary = {"bad_prices": bad_prices.last, "report": report.to_dict()}
        (folder / f"batch-{number}.json").write_text(json.dumps(summary))

    return sink


def consume(spark: SparkSession, broker: str, folder: Path, sink: Sink) -> None:
    """Goes on from the checkpoint, and returns when it has read all that is in the topic."""
    messages = spark.readStream.format("kafka").options(
        subscribe=TOPIC,
        startingOffsets="earliest",
        maxOffsetsPerTrigger=100,
        **{"kafka.bootstrap.servers": broker},
    )
    order = from_avro(sf.col("value"), SCHEMA, {"mode": "PERMISSIVE"})
    (
        messages.load()
        .select("key", "value", order.alias("order"))
        .writeStream.foreachBatch(sink)
        .option("checkpointLocation", str(folder / "checkpoint"))
        .trigger(availableNow=True)
        .start()
        .awaitTermination()
    )
