"""The command's own Spark session."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession

from .._errors import Error


@contextmanager
def spark_at(master: str) -> Iterator[Any]:
    builder = SparkSession.builder.appName("parshall check")
    is_connect = master.startswith("sc://")
    if not is_connect:
        _require_java()
        builder.config(map={"spark.ui.showConsoleProgress": "false", "spark.log.level": "OFF"})
    if master.startswith("local"):
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        builder.config("spark.ui.enabled", "false")
    try:
        spark = (builder.remote if is_connect else builder.master)(master).getOrCreate()
    except ImportError as error:
        raise Error(f"{error} Run pip install 'parshall[spark]' on this machine", "suite") from None
    except Exception as error:
        cause = " ".join(str(error).splitlines()[:2])
        raise Error(f"Spark cannot be started with {master!r}: {cause}", "io") from None
    try:
        yield spark
    finally:
        spark.stop()


def _require_java() -> None:
    home = os.environ.get("JAVA_HOME")
    if not shutil.which(Path(home, "bin", "java") if home else "java"):
        where = f"in JAVA_HOME, {home}" if home else "on the PATH"
        raise Error(
            f"Spark needs Java, and there is none {where}; install Java 17 or 21 on this machine, "
            "or give an sc:// address",
            "suite",
        )
