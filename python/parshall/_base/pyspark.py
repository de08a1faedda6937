"""What can be known of PySpark without importing it."""

import importlib.util
import sys
from typing import Any

from .errors import Error


def require_pyspark() -> None:
    if importlib.util.find_spec("pyspark") is None:
        raise Error(
            "this needs PySpark: run pip install 'parshall[spark]' on this machine", "suite"
        )


def is_spark(value: object) -> bool:
    """Whether the value is one of PySpark's sessions, frames or columns."""
    return any(base.__module__.startswith("pyspark.sql.") for base in type(value).__mro__)


def spark_task() -> Any:
    """The TaskContext on a Spark worker, and None elsewhere."""
    context = getattr(sys.modules.get("pyspark.taskcontext"), "TaskContext", None)
    return context and context.get()
