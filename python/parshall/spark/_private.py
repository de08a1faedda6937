"""Every part of PySpark that Parshall uses and PySpark does not promise to keep."""

import contextlib
import functools
import importlib
import pickle
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import pyspark

from .._errors import Error
from ._patches import Patches

_CLIENT = "pyspark.sql.connect.client.core:SparkConnectClient"

# What `require` looks for: "module:attribute", or ":attribute" of the session.
_EVERYWHERE = [
    ":catalog._sparkSession",
    "pyspark.accumulators:_accumulatorRegistry",
    "pyspark.util:PythonEvalType",
]
_CLASSIC = [
    ":_jsparkSession",
    ":_jvm",
    ":sparkContext._jsc",
    "pyspark.sql.classic.dataframe:DataFrame.rdd.func",
    "pyspark.sql.udf:UserDefinedFunction",
]
_CONNECT = [
    "pyspark.sql.connect.dataframe:DataFrame._explain_string",
    "pyspark.sql.connect.udf:UserDefinedFunction",
    f"{_CLIENT}._execute",
    f"{_CLIENT}._execute_and_fetch_as_iterator",
    f"{_CLIENT}._execute_plan_request_with_metadata",
    f"{_CLIENT}._verify_response_integrity",
]


def is_connect(value: object) -> bool:
    return any(base.__module__.startswith("pyspark.sql.connect.") for base in type(value).__mro__)


def _find(path: str, spark: object = None) -> Any:
    module, _, attributes = path.partition(":")
    start = importlib.import_module(module) if module else spark
    return functools.reduce(getattr, attributes.split("."), start)


def require(spark: Any) -> None:
    missing = []
    for path in _EVERYWHERE + (_CONNECT if is_connect(spark) else _CLASSIC):
        try:
            _find(path, spark)
        except (ImportError, AttributeError):
            missing.append(path.replace(":", ".").lstrip("."))
    if missing:
        raise Error(
            f"Parshall cannot work with PySpark {pyspark.__version__}, which lacks "
            f"{', '.join(missing)}; install a PySpark from 4.1 to 4.3, or a newer Parshall",
            "suite",
        )


@dataclass(frozen=True)
class Classes:
    """The classes behind one kind of session."""

    frame: Any
    udf: Any
    grouped: Any
    cogrouped: Any
    catalog: Any
    writer: Any
    writer_v2: Any
    merge_writer: Any
    stream_writer: Any


def classes_of(spark: object) -> Classes:
    connect = is_connect(spark)
    sql = "pyspark.sql.connect" if connect else "pyspark.sql"
    return Classes(
        frame=_find(f"{sql if connect else 'pyspark.sql.classic'}.dataframe:DataFrame"),
        udf=_find(f"{sql}.udf:UserDefinedFunction"),
        grouped=_find(f"{sql}.group:GroupedData"),
        cogrouped=_find(f"{sql}.{'group' if connect else 'pandas.group_ops'}:PandasCogroupedOps"),
        catalog=_find(f"{sql}.catalog:Catalog"),
        writer=_find(f"{sql}.readwriter:DataFrameWriter"),
        writer_v2=_find(f"{sql}.readwriter:DataFrameWriterV2"),
        merge_writer=_find(f"{sql}.merge:MergeIntoWriter"),
        stream_writer=_find(f"{sql}.streaming.readwriter:DataStreamWriter"),
    )


def udf_kind(udf: Any) -> str:
    """Such as "SQL_BATCHED_UDF"."""
    kinds = vars(_find("pyspark.util:PythonEvalType"))
    return next(
        str(name) for name, kind in kinds.items() if name.isupper() and kind == udf.evalType
    )


def udf_name(udf: Any) -> str:
    return str(udf._name)


def replace_udf_function(udf: Any, function: Callable[..., Any], name: str) -> None:
    udf.func, udf._name = function, name


def session_key(spark: Any) -> str:
    """The same for each Python object that stands for one session."""
    return str(spark.session_id if is_connect(spark) else spark._jsparkSession.sessionUUID())


def session_of_catalog(catalog: Any) -> Any:
    return catalog._sparkSession


def active_session_key(spark: Any) -> str | None:
    """Of the session, of the same kind as this one, that is active on this thread."""
    if is_connect(spark):
        active = type(spark).getActiveSession()
        return active and session_key(active)
    if spark.sparkContext._jsc is None:  # It has been stopped.
        return None
    active = getattr(spark._jvm, "org.apache.spark.sql.classic.SparkSession").getActiveSession()
    return active.get().sessionUUID() if active.isDefined() else None


def physical_plan(frame: Any) -> str:
    return explained(frame, "simple")


def explained(frame: Any, mode: str) -> str:
    """What `explain` prints, which cannot be caught without taking stdout from other threads."""
    if is_connect(frame):
        return str(frame._explain_string(mode=mode))
    # A classic frame keeps the first plan that is made for it, and would miss a later cache().
    query = frame.alias("parshall")._jdf.queryExecution()
    return str(frame.sparkSession._jvm.PythonSQLUtils.explainString(query, mode))


# Reports travel as the updates of a PySpark accumulator with this number.
_CHANNEL = 1 << 40
_MARK = "parshall reports"

Receive = Callable[[bytes], None]


def send_when_task_ends(report: Callable[[], bytes]) -> None:
    """On a worker. Nothing is sent if the task fails, or does not read this worker's last row."""
    registry = _find("pyspark.accumulators:_accumulatorRegistry")
    registry.setdefault(_CHANNEL, _Outbox()).reports.append(report)


class _Outbox:
    def __init__(self) -> None:
        self.reports: list[Callable[[], bytes]] = []

    @property
    def _value(self) -> tuple[str, list[bytes]]:
        return _MARK, [report() for report in self.reports]


class _Inbox:
    def __init__(self, receive: Receive) -> None:
        self._receive = receive

    def __iadd__(self, update: tuple[str, list[bytes]]) -> "_Inbox":
        for report in update[1]:
            self._receive(report)
        return self


def receive_on_classic(receive: Receive) -> None:
    """A task's reports come before its job ends."""
    _find("pyspark.accumulators:_accumulatorRegistry")[_CHANNEL] = _Inbox(receive)


def receive_on_connect(
    patches: Patches,
    receive: Receive,
    job_tag: Callable[[], str | None],
    in_flight: Callable[[str], contextlib.AbstractContextManager[None]],
) -> None:
    """Reports come at the end of whichever request of their session is the next to succeed."""

    def tagged(original: Any, *args: Any, **kwargs: Any) -> Any:
        request = original(*args, **kwargs)
        if tag := job_tag():
            request.tags.append(tag)
        return request

    def tapped(original: Any, client: Any, response: Any) -> None:
        original(client, response)
        for metric in getattr(response, "observed_metrics", ()):
            if metric.name == "__python_accumulator__":
                for value in metric.values:
                    if _MARK.encode() in value.binary:
                        for report in pickle.loads(value.binary)[1][1]:
                            receive(report)

    def execute(original: Any, client: Any, req: Any) -> None:
        with in_flight(req.session_id):
            original(client, req)

    def fetch(original: Any, client: Any, req: Any, *args: Any, **kwargs: Any) -> Iterator[Any]:
        with in_flight(req.session_id):
            yield from original(client, req, *args, **kwargs)

    client = _find(_CLIENT)
    patches.wrap(client, "_execute_plan_request_with_metadata", tagged)
    patches.wrap(client, "_verify_response_integrity", tapped)
    patches.wrap(client, "_execute", execute)
    patches.wrap(client, "_execute_and_fetch_as_iterator", fetch)
