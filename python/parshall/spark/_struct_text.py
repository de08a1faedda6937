"""The struct functions in SQL text, where the struct's type is not known to us.

A call is rewritten as a comparison with the all-null struct of the same type, which Spark folds to
a constant. Spark cannot compare maps or variants, nor read back every field's name; it then refuses
the query before it runs, and the text as it was calls a registered Arrow UDF.
"""

import contextlib
import functools
import logging
import re
import threading
from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.errors import AnalysisException
from pyspark.logger import PySparkLogger
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.functions import arrow_udf

from .._errors import Error
from ._patches import Patches
from ._workers import Shipped

_OPERATORS = {"is_struct_empty": "=", "is_struct_non_empty": "!="}
# Braces would be taken for a field by spark.sql's formatter.
_NO_FIELDS = "concat(chr(123), chr(125))"
_TOKEN = re.compile(
    r"""[rR]'[^']*'|[rR]"[^"]*"|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`"""
    r"""|--(?:\\\n|[^\r\n])*|/\*.*?\*/|[.:]\s*\w+|\w+|\s+|.""",
    re.DOTALL,
)


def install(session_class: type, frame_class: type, patches: Patches) -> None:
    patches.wrap(session_class, "sql", functools.partial(_natively, 1))
    for verb in ("filter", "where"):
        patches.wrap(frame_class, verb, functools.partial(_natively, 1))
    patches.wrap(frame_class, "selectExpr", functools.partial(_natively, None))


def register(spark: SparkSession) -> None:
    for function in _OPERATORS:
        spark.udf.register(function, _arrow_udf(function))


def unregister(spark: SparkSession) -> None:
    # A session that has stopped has no functions, and each kind raises its own error.
    with contextlib.suppress(Exception):
        for function in _OPERATORS:
            spark.sql(f"DROP TEMPORARY FUNCTION IF EXISTS {function}")


def _arrow_udf(function: str) -> Any:
    shipped = Shipped(functools.partial(_test, function))

    def test(structs: pa.Array) -> pa.Array:
        return shipped(structs)

    return arrow_udf(test, "boolean")  # type: ignore[call-overload]


def _test(function: str, structs: pa.Array) -> pa.Array:
    if pa.types.is_null(structs.type):
        return structs.cast(pa.bool_())
    if not pa.types.is_struct(structs.type):
        raise Error(f"type error: {function} takes a struct, not {structs.type}", "suite")
    present = (field.is_valid() for field in structs.flatten())
    has_value = functools.reduce(pc.or_, present, pa.repeat(False, len(structs)))
    verdicts = pc.invert(has_value) if function == "is_struct_empty" else has_value
    return pc.if_else(structs.is_valid(), verdicts, None)


def _natively(
    texts: int | None, method: Callable[..., DataFrame], owner: Any, /, *args: Any, **kwargs: Any
) -> DataFrame:
    """The first `texts` arguments may be SQL."""
    given = args[:texts]
    native = [_rewritten(text) if isinstance(text, str) else text for text in given]
    if all(new is old for new, old in zip(native, given, strict=True)):
        return method(owner, *args, **kwargs)
    with _tentatively():
        frame = method(owner, *native, *args[len(given) :], **kwargs)
        if any(_NO_FIELDS in name for name in frame.columns):
            # Spark has named a column after the rewritten text. In a lambda it refuses the other.
            with _tentatively():
                return frame.toDF(*method(owner, *args, **kwargs).columns)
        return frame
    return method(owner, *args, **kwargs)


@contextlib.contextmanager
def _tentatively() -> Iterator[None]:
    """If Spark refuses the query, that is neither raised nor logged."""
    logger, thread = PySparkLogger.getLogger("SQLQueryContextLogger"), threading.get_ident()

    def is_another_threads(record: logging.LogRecord) -> bool:
        return record.thread != thread

    logger.addFilter(is_another_threads)
    try:
        with contextlib.suppress(AnalysisException):
            yield
    finally:
        logger.removeFilter(is_another_threads)


def _rewritten(text: str) -> str:
    """The same object if there is nothing that can safely be rewritten."""
    if "is_struct_" not in text.lower() or "$$" in text:
        return text
    tokens = _TOKEN.findall(text)
    words = [token.lower() for token in tokens]
    # A script may have run in part when it is refused, and comments may nest.
    if "begin" in words or any(word.startswith("/*") and "/*" in word[2:] for word in words):
        return text
    for start in reversed(range(len(words))):
        if words[start] in _OPERATORS and (span := _argument(words, start + 1)):
            struct = "(" + "".join(tokens[span]) + ")"
            # from_json would also make an array, and give a verdict where an error is due.
            of = f"if(startswith(typeof{struct}, 'struct<'), typeof{struct}, 'not a struct')"
            call = f"({struct} {_OPERATORS[words[start]]} from_json({_NO_FIELDS}, {of}))"
            tokens[start : span.stop + 1] = [call] + [""] * (span.stop - start)
    return text if "".join(tokens) == text else "".join(tokens)


def _argument(words: list[str], at: int) -> slice | None:
    """What is in the parentheses that open here, if it is one argument that can be repeated."""
    while at < len(words) and words[at].isspace():
        at += 1
    depth = 0
    for end in range(at, len(words)):
        depth += (words[end] == "(") - (words[end] == ")")
        if depth < 1:
            return slice(at + 1, end) if end > at else None
        if words[end] == "?" or (depth == 1 and words[end] == ","):
            break
    return None
