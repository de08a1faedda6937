"""SQL text. A command runs its query at once, and so is an action."""

import functools
import re
from collections.abc import Callable
from typing import Any

from pyspark.errors import PySparkException

from . import _accumulator, _actions, _keepers, _plans, _private
from ._patches import Patches

_FLAGS = re.IGNORECASE | re.DOTALL
_LEADING_COMMENTS = re.compile(r"(?:\s|--[^\n]*|/\*.*?\*/)*", _FLAGS)
_WRITES = re.compile(
    r"(insert|merge|update|delete)\b|(with|from)\b.*\b(insert\s+(into|overwrite)|merge\s+into)\b",
    _FLAGS,
)
# Spark explains such a command without planning its query.
_MAKES_A_TABLE = re.compile(r"(create(\s+or\s+replace)?|replace)\s+(\w+\s+)?table\b", _FLAGS)
_ITS_QUERY = re.compile(r"[(\s]+(select|with|from|table|values)\b", _FLAGS)
_CACHES = re.compile(r"cache\s+(lazy\s+)?(table\s+((?:`[^`]*`|[\w.])+).*)", _FLAGS)


def _sql(original: Any, spark: Any, sqlQuery: Any, *args: Any, **kwargs: Any) -> Any:  # noqa: N803
    def run(text: Any) -> Any:
        return original(spark, text, *args, **kwargs)

    if _actions.is_idle() or not isinstance(sqlQuery, str):
        return run(sqlQuery)
    text = _LEADING_COMMENTS.sub("", sqlQuery, count=1)
    if (caches := _CACHES.match(text)) and caches[3].lower() != "identifier":
        # A cache can be told from others only once it exists.
        result = run(f"CACHE LAZY {caches[2]}")
        frame = spark.table(caches[3])
        _keepers.note_cached(frame)
        if not caches[1]:
            frame.count()
        return result
    if makes := _MAKES_A_TABLE.match(text):
        query = _ITS_QUERY.search(text, makes.end())
        uses = _uses_in(spark, run, [text[query.start() :], text] if query else [text])
    elif _WRITES.match(text):
        uses = _uses_in(spark, run, [text])
    else:
        return run(sqlQuery)
    return _actions.run(spark, uses, functools.partial(run, sqlQuery))


def _uses_in(spark: Any, run: Callable[[str], Any], statements: list[str]) -> _plans.Uses:
    """In the first of them that Spark can explain."""

    def explain(statement: str) -> str:
        return str(run(f"EXPLAIN {statement}").collect()[0][0])

    for statement in statements:
        try:
            return _plans.uses_in(_actions.prepare(spark, {}, lambda: explain(statement)))  # noqa: B023
        except PySparkException:  # The command itself will say what is wrong, if anything.
            continue
    return {}


def _cache_table(original: Any, catalog: Any, tableName: str, *args: Any, **kwargs: Any) -> None:  # noqa: N803
    original(catalog, tableName, *args, **kwargs)
    if _accumulator.any_shipped():
        _keepers.note_cached(_private.session_of_catalog(catalog).table(tableName))


def install(spark: Any, patches: Patches) -> None:
    patches.wrap(type(spark), "sql", _sql)
    patches.wrap(_private.classes_of(spark).catalog, "cacheTable", _cache_table)
