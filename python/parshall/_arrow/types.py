"""Types as users give them: pyarrow's, DDL text, or PySpark's."""

from typing import Any

import pyarrow as pa

from parshall import _core
from parshall._base.errors import Error

# A pyarrow type or schema, DDL text, or a PySpark DataType.
DataType = Any

_PLAIN_TYPES = (
    "void boolean tinyint smallint int bigint float double string binary date timestamp "
    "timestamp_ntz"
)


def arrow_type(given: DataType) -> pa.DataType:
    if isinstance(given, pa.DataType):
        return given
    if isinstance(given, pa.Schema):
        return pa.struct(given)
    if isinstance(given, str):
        return _core.parse_ddl(given).field(0).type
    if hasattr(given, "jsonValue") and not isinstance(given, type):
        return _from_spark(given.jsonValue())
    raise TypeError(f"a type is a pyarrow type, DDL text or a PySpark type, not {given!r}")


def arrow_schema(given: DataType) -> pa.Schema:
    found = arrow_type(given)
    if not pa.types.is_struct(found):
        raise TypeError(f"a schema has named columns, such as 'id long, name string', not {found}")
    return pa.schema(found)


def sql_name(given: DataType) -> str:
    """The type as CAST spells it."""
    found = arrow_type(given)
    if pa.types.is_decimal(found):
        return f"decimal({found.precision},{found.scale})"
    for name in _PLAIN_TYPES.split():
        if arrow_type(name) == found:
            return name
    raise Error(f"there is no cast to {found}", "suite")


def _from_spark(value: Any) -> pa.DataType:
    match value:
        case str():
            return arrow_type(value)
        case {"type": "array"}:
            return pa.list_(_from_spark(value["elementType"]))
        case {"type": "map"}:
            return pa.map_(_from_spark(value["keyType"]), _from_spark(value["valueType"]))
        case {"type": "struct"}:
            return pa.struct([(f["name"], _from_spark(f["type"])) for f in value["fields"]])
    raise TypeError(f"this PySpark type has no Arrow form: {value}")
