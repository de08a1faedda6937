"""The command line's choice between this machine's cores and Spark."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from parshall._base.errors import Error
from parshall._base.pyspark import require_pyspark
from parshall._base.secrets import without_secrets


def _thread_count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 1024:
        raise argparse.ArgumentTypeError("it must be from 1 to 1024")
    return int(text)


def add_engine_flags(parser: argparse.ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--threads", type=_thread_count, metavar="N", help="default: one per core")
    where.add_argument(
        "--spark", metavar="MASTER_OR_SC_URL", help="let Spark's workers read the files"
    )


@contextmanager
def chosen_spark(arguments: argparse.Namespace) -> Iterator[Any]:
    """The SparkSession of --spark, or None."""
    if arguments.spark is None:
        yield None
        return
    # Spark takes a token only after a semicolon, and would print an address that it cannot use.
    is_connect = arguments.spark.startswith("sc://")
    address = arguments.spark.partition(";")[0] if is_connect else arguments.spark
    if without_secrets(address) != address:
        raise Error(f"--spark must hold no password or query: {arguments.spark}", "suite")
    require_pyspark()
    from parshall.spark.compat._start import spark_at

    with spark_at(arguments.spark) as spark:
        yield spark
