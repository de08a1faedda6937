"""Arrow data as pandas and back, for the functions that ask for it."""

from typing import Any

import pyarrow as pa

from parshall._base.errors import Error
from .from_python import array_of
from .to_python import names_of


def to_series(array: pa.Array | pa.ChunkedArray) -> Any:
    """Integers with nulls become floats, as on Spark, unless that would round one."""
    if pa.types.is_nested(array.type):
        return array.to_pandas(integer_object_nulls=True, maps_as_pydicts="strict")
    if array.null_count and pa.types.is_integer(array.type) and array.type.bit_width == 64:
        try:
            array.cast(pa.float64())
        except pa.ArrowInvalid:
            import pandas as pd

            exact = pd.Int64Dtype() if array.type == pa.int64() else pd.UInt64Dtype()
            return array.to_pandas(types_mapper={array.type: exact}.get)
    return array.to_pandas()


def to_frame(data: pa.Table | pa.RecordBatch) -> Any:
    frame = data.to_pandas()
    for index, column in enumerate(data.columns):
        if pa.types.is_nested(column.type) or (
            column.null_count and pa.types.is_integer(column.type)
        ):
            frame.isetitem(index, to_series(column))
    return frame


def to_argument(array: pa.Array) -> Any:
    if pa.types.is_struct(array.type):
        return to_frame(pa.RecordBatch.from_arrays(array.flatten(), names=names_of(array.type)))
    return to_series(array)


def from_series(series: Any, of: pa.DataType, path: str) -> pa.Array:
    """NaN is null, as on Spark. The library casts the array to `of` where that loses nothing."""
    if series.dtype == object:
        return array_of(series.where(series.notna(), None).tolist(), of, path)
    array = pa.array(series, from_pandas=True)
    if array.null_count == len(array):
        return pa.nulls(len(array), of)
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def from_frame(frame: Any, schema: pa.Schema) -> pa.RecordBatch:
    """Columns are matched by name, or by position if they have no names."""
    names = list(frame.columns)
    if names != schema.names and any(isinstance(name, str) for name in names):
        fits = len(names) == len(schema) and set(names) == set(schema.names)
        frame = frame[schema.names] if fits else frame
    else:
        fits = len(names) == len(schema)
    if not fits:
        raise Error(f"the columns are declared as {schema.names}, but they are {names}", "data")
    arrays = [
        from_series(series, field.type, f"the column {field.name}")
        for (_, series), field in zip(frame.items(), schema, strict=True)
    ]
    return pa.RecordBatch.from_arrays(arrays, names=schema.names)
