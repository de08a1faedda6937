"""An aggregator as Spark's own operators: `finish(collect_list(buffer))` over combined rows."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa
from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as sf
from pyspark.sql.pandas.functions import arrow_udf
from pyspark.sql.pandas.types import from_arrow_type
from pyspark.sql.types import DataType, StructField, StructType

from .. import _core
from .._aggregator import Aggregator, Plugin, UserDefinedAggregate, to_register, udaf
from .._errors import Error
from .._session import bytes_of
from . import _combine
from ._either import either, text_of, to_spark
from ._patches import Patches
from ._stand_ins import stand_in
from ._workers import Shipped

_MEMORY = "spark.parshall.aggregator.memory"


@dataclass
class Use:
    """One call of an aggregator, which waits for its frame."""

    call: _combine.Call
    inputs: list[Column]
    buffer_type: DataType
    # Of the Column that the user holds.
    text: str = ""


def install(spark: SparkSession, either_class: type, patches: Patches) -> None:
    def call(embedded: Callable[..., Any], function: Any, /, *args: Any, **named: Any) -> Any:
        return either(
            either_class,
            [*args, *named.values(), *function._conditions],
            lambda: embedded(function, *args, **named),
            lambda: _column(function, args, named),
        )

    patches.wrap(UserDefinedAggregate, "__call__", call)
    patches.wrap(type(spark.udf), "register", _register)


def _column(
    function: UserDefinedAggregate, args: Sequence[Any], named: Mapping[str, Any]
) -> Column:
    given = [*args, *named.values()]
    if not given:
        raise TypeError(f"{function._name} needs an argument")
    call = _call_of(function, [""] * len(args) + list(named))
    inputs = [to_spark(column) for column in given]
    shown = [(key and f"{key} => ") + text_of(c) for key, c in zip(call.labels, given, strict=True)]
    label = f"{function._name}({'DISTINCT ' * function._distinct}{', '.join(shown)})"
    if function._conditions:
        conditions = [
            sf.expr(c) if isinstance(c, str) else to_spark(c) for c in function._conditions
        ]
        where = functools.reduce(lambda a, b: a & b, conditions)
        # A row that is left out must not raise.
        inputs = [*(sf.when(where, column) for column in inputs), where]
        label += f" FILTER (WHERE {text_of(where)})"
    if function._distinct:
        rows = sf.struct(*(column.alias(f"_{i}") for i, column in enumerate(inputs)))
        finish = _finisher(function, functools.partial(_combine.finish_distinct, call))
        column = finish(sf.collect_set(rows)).alias(label)
    else:
        use = Use(call, inputs, _spark_type(_core.no_buffers(function._udaf).type))
        name = stand_in("an aggregator works only in agg and select", use)
        finish = _finisher(function, functools.partial(_combine.finish, call))
        column = finish(sf.collect_list(name)).alias(label)
        use.text = text_of(column)
    vars(column)["over"] = lambda window: _whole_group(function, call)(*inputs).over(window)
    return column


def _call_of(function: UserDefinedAggregate, labels: list[str]) -> _combine.Call:
    origin = function._origin
    sent = _combine.Library(origin.library.read_bytes()) if isinstance(origin, Plugin) else origin
    return _combine.Call(sent, function._name, labels, bool(function._conditions))


def _spark_type(of: pa.DataType) -> DataType:
    try:
        return from_arrow_type(of, prefer_timestamp_ntz=True)
    except TypeError as error:
        raise Error(f"Spark has no type for an aggregator's {of}", "suite") from error


def _result_type(function: UserDefinedAggregate) -> DataType:
    saved, groups = _core.no_buffers(function._udaf), pa.array([], pa.uint32())
    return _spark_type(_core.finish_buffers(function._udaf, function._name, saved, groups, 0).type)


# PySpark reads a UDF's kind from its annotations. These functions are nested so that they are
# pickled as code, and a worker without Parshall gets as far as Shipped's message.


def _finisher(function: UserDefinedAggregate, body: Callable[..., Any]) -> Callable[..., Column]:
    shipped = Shipped(body)

    def finish(lists: pa.Array) -> pa.Array:
        return shipped(lists)

    return arrow_udf(finish, _result_type(function))  # type: ignore[call-overload,no-any-return]


def _whole_group(function: UserDefinedAggregate, call: _combine.Call) -> Any:
    shipped = Shipped(functools.partial(_combine.whole_group, call, function._distinct))

    def aggregate(*args: pa.Array, **named: pa.Array) -> pa.Scalar:
        return shipped(*args, **named)

    aggregate.__name__ = function._name
    return arrow_udf(aggregate, _result_type(function))  # type: ignore[call-overload]


def with_buffers(frame: DataFrame, keys: Sequence[str], uses: Mapping[str, Use]) -> DataFrame:
    """Adds a column for each use: in each partition, a key's buffer on its first row, else null.

    A scalar UDF, unlike mapInArrow, keeps the frame's own columns, which built-in aggregates and
    `df.name` refer to, and Python never sees them.
    """
    if frame.isStreaming:
        raise Error(
            "an aggregator cannot keep state in a streaming frame; use it inside foreachBatch",
            "suite",
        )
    memory = bytes_of(frame.sparkSession.conf.get(_MEMORY, "64MB"))
    calls = [use.call for use in uses.values()]
    shipped = Shipped(functools.partial(_combine.combine, calls, len(keys), memory))

    def combine(batches: Iterator[tuple[pa.Array, ...]]) -> Iterator[pa.Array]:
        return shipped(batches)  # type: ignore[no-any-return]

    of = _struct_of([_struct_of([use.buffer_type]) for use in uses.values()])
    # A value depends on the other rows, so the optimiser must neither copy nor move it.
    udf = arrow_udf(combine, of).asNondeterministic()  # type: ignore[call-overload]
    columns = [column for use in uses.values() for column in use.inputs]
    inputs = {f"parshall_input_{i}": column for i, column in enumerate(columns)}
    combined = frame.withColumns(inputs).withColumn("parshall_buffers", udf(*keys, *inputs))
    return combined.withColumns({n: sf.col(f"parshall_buffers._{i}") for i, n in enumerate(uses)})


def _struct_of(types: Sequence[DataType]) -> StructType:
    return StructType([StructField(f"_{i}", of) for i, of in enumerate(types)])


def _register(
    register: Callable[..., Any],
    registration: Any,
    name: str,
    f: Any,
    returnType: Any = None,  # noqa: N803
) -> Any:
    if not isinstance(f, Aggregator | UserDefinedAggregate):
        return register(registration, name, f, returnType)
    if returnType is not None:
        raise TypeError("this function has its type already")
    function = udaf(f) if isinstance(f, Aggregator) else f
    to_register(function)
    register(registration, name, _whole_group(function, _call_of(function, [])))
    return function
