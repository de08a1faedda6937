"""SQL text. A command runs its query at once, and so is an action."""

import contextlib
import re
import uuid
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from pyspark.errors import PySparkException
from pyspark.sql import DataFrame

from . import (
    _accumulator,
    _actions,
    _caches,
    _marks,
    _paths,
    _plans,
    _private,
    _settings,
    _text_calls,
    _views,
)
from ._holds import Query
from ._patches import Patches
from ._plan_text import PHYSICAL, parse
from ._plans import Use, Uses
from ._sql_words import Statement
from ._tentative import accepted
from ._writer_hooks import ONE_PASS_FORMATS

_MAKES_A_TABLE = r"(create( or replace)?|replace) (\w+ )?table"
_COMMANDS = (
    rf"insert|merge|update|delete|declare|set var(iable)?|{_MAKES_A_TABLE}"
    r"|(with|from) .* (insert (into|overwrite)|merge into)"
)
_QUERIES = r"select|with|from|values|table|\("
_SCRIPTS = r"(\w+ : )?begin|execute immediate|analyze"
_MAKES_A_VIEW = r"create (or replace )?(global )?temp(orary)? view"
_CACHES = r"cache (lazy )?table (?!identifier )\S+"
_DELTA_INSERT = re.compile(r"(AppendData|OverwriteByExpression)ExecV1 DeltaTableV2")

Run = Callable[..., DataFrame]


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
    statement = Statement(sqlQuery)
    given = [value for value in kwargs.values() if isinstance(value, DataFrame)]
    if statement.starts(_COMMANDS):
        return _command(spark, run, statement, given)
    if statement.starts(_QUERIES):
        return _query(spark, run, sqlQuery)
    if statement.starts(_CACHES):
        return _cache(spark, run, statement)
    if statement.starts(_MAKES_A_VIEW) and _text_calls.has_calls(spark, sqlQuery):
        database = "global_temp." if statement.starts("create (or replace )?global") else ""
        name = database + statement.name_after("view")
        return run(_with_query_covered(spark, run, statement, name))
    if statement.starts(_SCRIPTS):
        _refuse_sites(spark, statement, given)
    elif statement.starts("drop view"):
        _views.forget(spark, statement.name_after("exists" if statement.at(2) == "if" else "view"))
    elif function := statement.starts(r"(?:drop|create) .*function (?:if exists )?(\S+)"):
        _text_calls.forget(spark, function[1])
    return run(sqlQuery)


def _query(spark: Any, run: Run, text: str) -> DataFrame:
    if not _text_calls.has_calls(spark, text):
        return run(text)
    statement = Statement(text)
    # One that Spark would run twice becomes a frame, which can be held.
    for name, opening, closing in statement.repeated_tables():
        if _is_movable(spark, statement, statement.part(opening, closing)):
            alone = (
                f"{statement.part(0, closing + 1)} SELECT * FROM {statement.part(name, name + 1)}"
            )
            if (frame := accepted(partial(_query, spark, run, alone))) is not None:
                view = _new_view()
                rest = (
                    f"{statement.part(0, opening + 1)}SELECT * FROM {view}{statement.part(closing)}"
                )
                return _query(spark, partial(run, **{view: frame}), rest)
    return _text_calls.frame_of(spark, run, [text])


def _is_movable(spark: Any, statement: Statement, query: str) -> bool:
    """Parameters that go by position would lose theirs."""
    return _text_calls.has_calls(spark, query) and all(w.text != "?" for w in statement.words)


def _new_view() -> str:
    return f"parshall_query_{uuid.uuid4().hex}"


@contextlib.contextmanager
def _query_in_a_view(spark: Any, run: Run, statement: Statement) -> Iterator[str]:
    """The statement, reading the calls of its query from a frame, which can be cached."""
    span = statement.query()
    query = statement.part(*span) if span else ""
    is_movable = _is_movable(spark, statement, query)
    frame = accepted(partial(_query, spark, run, query)) if is_movable else None
    if span is None or frame is None:
        yield statement.text
        return
    view = _new_view()
    frame.createTempView(view)
    try:
        yield f"{statement.part(0, span[0])}SELECT * FROM {view} {statement.part(span[1])}"
    finally:
        spark.catalog.dropTempView(view)


def _with_query_covered(spark: Any, run: Run, statement: Statement, view: str) -> str:
    """For a statement that makes a view."""
    span = statement.query()
    query = statement.part(*span) if span else ""
    for form in _text_calls.FORMS if _text_calls.has_calls(spark, query) else []:
        numbered = _text_calls.rewritten(spark, query, form)
        if span and (frame := accepted(partial(run, numbered))) is not None:
            cover = _marks.new_cover()
            covered = _marks.covered_text(numbered, _marks.with_usual_names(frame).columns, cover)
            _views.note_text(spark, view, cover)
            return f"{statement.part(0, span[0])}{covered} {statement.part(span[1])}"
    return statement.text


def _cache(spark: Any, run: Run, statement: Statement) -> DataFrame:
    """A cache can be told from others only once it exists, so it is filled afterwards."""
    is_lazy, name = statement.at(1) == "lazy", statement.name_after("table")
    text = _with_query_covered(spark, run, statement, name)
    with _settings.finishing_stages(spark), _settings.keeping_calls_in_place(spark):
        result = run(f"CACHE LAZY {Statement(text).part(1 + is_lazy)}")
    frame = spark.table(name)
    _caches.note(frame)
    if not is_lazy:
        frame.count()
    return result


def _command(spark: Any, run: Run, statement: Statement, given: list[Any]) -> DataFrame:
    with _query_in_a_view(spark, run, statement) as text:
        has_calls = _text_calls.has_calls(spark, text)
        if has_calls:
            forms = [_text_calls.rewritten(spark, text, form) for form in _text_calls.FORMS]
            text = next((form for form in forms if _explained(spark, run, form)), text)
        statement = Statement(text)

        def frames() -> list[Any]:
            return [*given, *_views_read(spark, statement)]

        def read() -> Uses:
            uses = _shown_uses(spark, run, statement)
            if uses is None:
                uses = _plans.hidden(_joined([_plans.read(frame) for frame in frames()]))
                if has_calls:
                    uses[""] = [Use(None, inner_doubt=_plans.HIDDEN)]
            return _plans.skippable(uses) if statement.starts(".* if not exists") else uses

        with _actions.acting(Query(spark, read, frames)):
            return run(text)


def _joined(of_frames: list[Uses]) -> Uses:
    uses: Uses = {}
    for more in of_frames:
        for site, its in more.items():
            uses.setdefault(site, []).extend(its)
    return uses


def _explained(spark: Any, run: Run, text: str) -> str:
    """Empty if the statement is wrong, which it will say itself."""

    def explain() -> str:
        return str(run(f"EXPLAIN EXTENDED {text}").collect()[0][0])

    with _actions.busy(), contextlib.suppress(PySparkException):
        explained = _plans.in_full(spark, explain)
        return explained if PHYSICAL in explained else ""
    return ""


def _shown_uses(spark: Any, run: Run, statement: Statement) -> Uses | None:
    """None if the command plans queries of its own, of which it is not known how many."""
    explained = _explained(spark, run, statement.text)
    if not explained:
        return None
    command = next(
        node for node in parse(explained[explained.rindex(PHYSICAL) :]).tree() if node.name
    )
    if _paths.shows_its_query(command) or command.name == "AdaptiveSparkPlan":
        return _plans.uses_in(explained)
    if statement.starts(_MAKES_A_TABLE):
        provider = statement.starts(r".*? using (\S+) (?:.* )?as")
        default = spark.conf.get("spark.sql.sources.default")
        is_one_pass = (provider[1] if provider else default) in ONE_PASS_FORMATS
    else:
        is_one_pass = bool(_DELTA_INSERT.match(command.text)) and not statement.starts(".* replace")
    span = statement.query() if is_one_pass else None
    of_query = _explained(spark, run, statement.part(*span)) if span else ""
    return _plans.uses_in(of_query) if of_query else None


def _views_read(spark: Any, statement: Statement) -> list[Any]:
    """Only a temporary view can hold a Python function."""
    found = []
    for name in statement.tables():
        with contextlib.suppress(PySparkException):
            if spark.catalog.tableExists(name) and spark.catalog.getTable(name).isTemporary:
                found.append(spark.table(name))
    return found


def _refuse_sites(spark: Any, script: Statement, given: list[Any]) -> None:
    quoted = [token.text[1:-1] for token in script.tokens if token.kind == "string"]
    for statement in script, *map(Statement, quoted):
        frames = [*given, *_views_read(spark, statement)]
        if _text_calls.has_calls(spark, statement.text) or any(map(_plans.read, frames)):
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
