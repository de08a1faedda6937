"""Starts a broker, fills a topic with orders, some of them corrupt, and runs orders.py on it."""

import os
import sys
import tempfile
from pathlib import Path

import pyspark
from broker import jars, running_broker
from pyspark.sql import SparkSession
from pyspark.sql import functions as sf
from pyspark.sql.avro.functions import to_avro

import parshall
from orders import SCHEMA, TOPIC, consume, make_sink


def start_spark() -> SparkSession:
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings = {
        "spark.jars": ",".join(jars("connectors", f"-Dspark.version={pyspark.__version__}")),
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "ERROR",
    }
    spark = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    parshall.attach(spark)
    return spark


def produce(spark: SparkSession, broker: str, count: int) -> None:
    """One message in 10 is cut short, one in 50 has no value, and one in 7 has no real price."""
    number = sf.col("id")
    price = sf.when(number % 7 == 0, "n/a").otherwise(sf.format_string("%d.50", number))
    whole = to_avro(sf.struct(number, price.alias("price")), SCHEMA)
    value = sf.when(number % 10 == 3, sf.substring(whole, 1, 3)).when(number % 50 != 1, whole)
    messages = spark.range(count).select(number.cast("string").alias("key"), value.alias("value"))
    messages.write.format("kafka").save(topic=TOPIC, **{"kafka.bootstrap.servers": broker})


def main() -> None:
    with tempfile.TemporaryDirectory() as name, running_broker(Path(name, "kafka")) as broker:
        folder, spark = Path(name), start_spark()
        produce(spark, broker, 300)
        bad_prices = spark.accumulator("bad_prices")
        consume(spark, broker, folder, make_sink(folder, bad_prices))
        good, corrupt = (spark.read.parquet(str(folder / n)).count() for n in ("good", "corrupt"))
        print(f"{good} orders, {bad_prices.value} with a bad price; {corrupt} messages set aside")
        spark.stop()


if __name__ == "__main__":
    main()
