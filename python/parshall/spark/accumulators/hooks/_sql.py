"""Tells the kinds of statement that `spark.sql` is given apart."""

from functools import cache, partial
from typing import Any

from pyspark.sql import DataFrame

from parshall.spark.accumulators import _accumulator, _actions, _caches, _plans, _views
from parshall.spark.accumulators.text import _barriers, _queries, _udfs
from parshall.spark.accumulators.text._queries import Run
from parshall.spark.compat import _private, _settings
from parshall.spark.compat._patches import Patches
from parshall.spark.plan import _order
from parshall.spark.sql import _dynamic
from parshall.spark.sql._tree import parse
from parshall.spark.sql._words import Statement
from . import _commands
from ._commands import MAKES_A_TABLE

_COMMANDS = (
    rf"insert|merge|update|delete|declare|set var(iable)?|{MAKES_A_TABLE}"
    r"|(with|from) .* (insert (into|overwrite)|merge into)"
)
_QUERIES = r"select|with|from|values|table|\("
_SCRIPTS = r"(\w+ : )?begin|execute immediate|analyze"
_MAKES_A_VIEW = r"create (or replace )?(global )?temp(orary)? view"
_CACHES = r"cache (lazy )?table (?!identifier )\S+"


def _sql(original: Any, spark: Any, sqlQuery: Any, *args: Any, **kwargs: Any) -> Any:  # noqa: N803
    def run(text: Any, **frames: DataFrame) -> Any:
        """The text may name the frames, as it would views."""
        if frames and not kwargs.keys() - {"args"}:
            text = text.replace("{", "{{").replace("}", "}}")
        for name in frames:
            text = text.replace(name, f"{{{name}}}")
        return original(spark, text, *args, **kwargs, **frames)

    if _actions.is_idle() or not isinstance(sqlQuery, str):
        return run(sqlQuery)
    fields = {f"{{{key}}}": value for key, value in kwargs.items() if isinstance(value, DataFrame)}
    statement = _with_order_kept(spark, run, Statement(sqlQuery), fields)
    text, given = statement.text, list(fields.values())
    if statement.starts(_COMMANDS):
        return _commands.run_command(spark, run, statement, given)
    if statement.starts(_QUERIES):
        return _queries.frame_of(spark, run, text)
    if statement.starts(_CACHES):
        return _cache(spark, run, statement)
    if statement.starts(_MAKES_A_VIEW) and _udfs.has_calls(spark, text):
        database = "global_temp." if statement.starts("create (or replace )?global") else ""
        name = database + statement.name_after("view")
        return run(_queries.with_query_covered(spark, run, statement, name))
    if statement.starts(_SCRIPTS):
        _refuse_sites(spark, run, statement, given)
    elif statement.starts("drop view"):
        _views.forget(spark, statement.name_after("exists" if statement.at(2) == "if" else "view"))
    elif function := statement.temporary_function():
        _udfs.forget(spark, function)
    return run(text)


def _with_order_kept(
    spark: Any, run: Run, statement: Statement, fields: dict[str, Any]
) -> Statement:
    """The statement, sorted before each limit over a view or field whose marks hide a sort."""
    if not any(statement.limits()):
        return statement

    @cache
    def view_hides_a_sort(name: str) -> bool:
        frame = fields[name] if name in fields else _commands.temporary_view(spark, name)
        return frame is not None and _order.hides_a_sort(frame)

    named = [
        *statement.tables(),
        *(at for at in statement.relations() if statement.name_at(at) in fields),
    ]
    sites = [at for at in named if view_hides_a_sort(_dynamic.table_name(run, statement, at))]
    texts = [token.text for token in statement.tokens]
    _barriers.sort_before_limits(statement, texts, sites)
    return Statement("".join(texts))


def _cache(spark: Any, run: Run, statement: Statement) -> DataFrame:
    """A cache can be told from others only once it exists, so it is filled afterwards."""
    is_lazy, name = statement.at(1) == "lazy", statement.name_after("table")
    text = _queries.with_query_covered(spark, run, statement, name)
    views = _commands.views_read(spark, run, statement)
    if text == statement.text and not any(map(_plans.read, views)):
        return run(text)
    with _settings.finishing_stages(spark), _settings.keeping_calls_in_place(spark):
        result = run(f"CACHE LAZY {Statement(text).part(1 + is_lazy)}")
    frame = spark.table(name)
    _caches.note(frame)
    if not is_lazy:
        frame.count()
    return result


def _refuse_sites(spark: Any, run: Run, script: Statement, given: list[Any]) -> None:
    executed = _dynamic.executed(parse(script.text), run)
    for statement in script, *map(Statement, executed):
        frames = [*given, *_commands.views_read(spark, run, statement)]
        if _udfs.has_calls(spark, statement.text) or any(map(_plans.read, frames)):
            raise _plans.refusal(_plans.HIDDEN, "give each statement to spark.sql on its own")


def _cache_table(original: Any, catalog: Any, tableName: str, *args: Any, **kwargs: Any) -> None:  # noqa: N803
    call = partial(original, catalog, tableName, *args, **kwargs)
    if _accumulator.any_shipped():
        _caches.begin(_private.session_of_catalog(catalog).table(tableName), call)
    else:
        call()


def install(spark: Any, patches: Patches) -> None:
    patches.wrap(type(spark), "sql", _sql)
    patches.wrap(_private.classes_of(spark).catalog, "cacheTable", _cache_table)
