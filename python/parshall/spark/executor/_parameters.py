"""Parameters as constants in a query. Spark cannot bind them, as Delta's parser drops its own."""

import re
from collections.abc import Mapping

from parshall._base.values import Value
from parshall._expr.column import literal
from parshall.spark.sql._tokens import tokens

# Directly after an operand, a colon belongs to a path or a struct's type.
_END_OF_OPERAND = re.compile(r"""[\w:'"`)\]]""")


def with_constants(text: str, params: Mapping[str, Value]) -> str:
    """Replaces each :name outside strings and comments. Spark reports one that has no value."""
    parts = [" "]
    for kind, word in tokens(text):
        is_named = kind == "word" and word in params and parts[-1] == ":"
        if is_named and not _END_OF_OPERAND.match(parts[-2][-1]):
            parts[-1] = _constant(params[word])
        else:
            parts.append(word)
    return "".join(parts[1:])


def _constant(value: Value) -> str:
    """Text goes as hexadecimal digits, which no setting of the parser can take for SQL."""
    if isinstance(value, str):
        return f"CAST(X'{value.encode().hex()}' AS STRING)"
    return f"({literal(value)})"
