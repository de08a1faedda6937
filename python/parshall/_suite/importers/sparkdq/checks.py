"""SparkDQ's checks as ours. docs/guides/sparkdq.md lists where the meanings differ."""

import math
import re
import sys
from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Any

from parshall._expr.column import quote_name, quote_text
from parshall._suite.item import Fields, Place
from .config import Config

_PERIODS = ("second", "minute", "hour", "day", "week", "month", "year")
# The keys of a lower and an upper bound, by whether the bound is inclusive.
_BOUND_KEYS = {"min": {True: "min", False: "above"}, "max": {True: "max", False: "below"}}


def _path(column: str) -> str:
    """SparkDQ hands the names of a membership check to Spark, which reads `a.b` as a path."""
    return column if "`" in column else ".".join(map(quote_name, column.split(".")))


def _literal(value: object) -> str:
    if isinstance(value, str | date):
        return quote_text(str(value))
    text = str(value)
    return f"CAST('{text}' AS DOUBLE)" if text.lstrip("-") in ("Infinity", "NaN") else text


def _rows(check: str, columns: list[str] | None = None, **keys: object) -> Fields:
    """SparkDQ sees no cause for a warning in a check that judged no row."""
    named = {"column": columns[0]} if columns and len(columns) == 1 else {"columns": columns}
    return {"check": check, **(named if columns else {}), **keys, "allow_empty": True}


def _bounds(
    config: Config, sides: tuple[str, ...], read: Callable[[str], object], inclusive: bool
) -> Fields:
    if len(sides) == 1:
        flags = [config.flag("inclusive", inclusive)]
    else:
        flags = config.pair_of_flags("inclusive", inclusive)
    return {_BOUND_KEYS[side][flag]: read(side) for side, flag in zip(sides, flags, strict=True)}


def _on_columns(check: str, config: Config) -> Fields:
    return _rows(check, config.texts("columns"))


def _exactly_one(config: Config) -> Fields:
    columns = config.texts("columns")
    return _rows("exactly_one_not_null" if len(columns) > 1 else "not_null", columns)


def _range(read: Callable[[Config, str], object], sides: tuple[str, ...], config: Config) -> Fields:
    bounds = _bounds(config, sides, lambda side: read(config, f"{side}-value"), inclusive=False)
    # A suite's exclusive bounds are finite, and only infinity is not below infinity.
    for exclusive, inclusive, sign in (("above", "min", -1), ("below", "max", 1)):
        if bounds.get(exclusive) == sign * math.inf:
            del bounds[exclusive]
            bounds[inclusive] = sign * sys.float_info.max
    return _rows("between", config.texts("columns"), **bounds)


def _length(sides: tuple[str, ...], config: Config) -> Fields:
    bounds = _bounds(config, sides, lambda side: config.count(f"{side}-length"), inclusive=True)
    return _rows("length", [config.text("column")], **bounds)


def _regex(config: Config) -> Fields:
    keys: Fields = {"pattern": config.text("pattern")}
    if config.flag("ignore-case", False):
        keys["ignore_case"] = True
    if config.flag("treat-null-as-failure", False):
        keys["nulls"] = "fail"
    return _rows("matches", [config.text("column")], **keys)


def _membership(key: str, check: str, operator: str, config: Config) -> Fields:
    lists = config.lists_by_column(key)
    first = next(iter(lists.values()))
    if all(values == first for values in lists.values()):
        return _rows(check, list(lists), values=first)
    tests = (
        f"{_path(column)} {operator} ({', '.join(map(_literal, values))})"
        for column, values in lists.items()
    )
    return _rows("satisfies", expr=" AND ".join(tests))


def _comparison(operator: str, config: Config) -> Fields:
    operator += "=" if config.flag("inclusive", False) else ""
    limit = config.text("limit")
    limit = limit if re.fullmatch(r"[\w.]+", limit) else f"({limit})"
    return _rows(
        "satisfies", expr=f"{quote_name(config.text('column'))} {operator} {limit}", nulls="fail"
    )


def _row_count(sides: tuple[str, ...], config: Config) -> Fields:
    return {"check": "row_count", **{side: config.count(f"{side}-count") for side in sides}}


def _exact_row_count(config: Config) -> Fields:
    count = config.count("expected-count")
    return {"check": "row_count", "min": count, "max": count}


def _ratio(check: str, config: Config, of_nothing: int = 0) -> Fields:
    """`of_nothing` is the ratio that SparkDQ takes where there is nothing to divide by."""
    least = config.number("min-ratio")
    passes_empty = {"allow_empty": True} if of_nothing >= least else {}
    return {"check": check, "column": config.text("column"), "min": least, **passes_empty}


def _unique_rows(config: Config) -> Fields:
    return _rows("unique", config.texts("subset-columns", required=False), nulls="equal")


def _freshness(config: Config) -> Fields:
    interval, period = config.count("interval", least=1), config.choice("period", *_PERIODS)
    age = f"{interval} {period}{'' if interval == 1 else 's'}"
    return {"check": "freshness", "column": config.text("column"), "max_age": age}


def _foreign_key(config: Config) -> Fields:
    return _rows(
        "foreign_key",
        [config.text("column")],
        ref=config.text("reference-dataset"),
        ref_columns=[config.text("reference-column")],
        nulls="fail",
    )


def _schema(config: Config) -> Fields:
    columns = config.mapping("expected-schema")
    return {"check": "schema", "columns": columns, "strict": config.flag("strict", True)}


_SIDES = {"min": ("min",), "max": ("max",), "between": ("min", "max")}
_BOUND_READERS: dict[str, Callable[[Config, str], Any]] = {
    "numeric": Config.number,
    "date": Config.day,
    "timestamp": Config.moment,
}

CONVERTERS: dict[str, Callable[[Config], Fields]] = {
    "null-check": partial(_on_columns, "not_null"),
    "not-null-check": partial(_on_columns, "is_null"),
    "exactly-one-not-null-check": _exactly_one,
    **{
        f"{kind}-{word}-check": partial(_range, read, sides)
        for kind, read in _BOUND_READERS.items()
        for word, sides in _SIDES.items()
    },
    "string-min-length-check": partial(_length, _SIDES["min"]),
    "string-max-length-check": partial(_length, _SIDES["max"]),
    "string-length-between-check": partial(_length, _SIDES["between"]),
    "regex-match-check": _regex,
    "is-contained-in-check": partial(_membership, "allowed-values", "in_set", "IN"),
    "is-not-contained-in-check": partial(_membership, "forbidden-values", "not_in_set", "NOT IN"),
    "column-less-than-check": partial(_comparison, "<"),
    "column-greater-than-check": partial(_comparison, ">"),
    **{f"row-count-{word}-check": partial(_row_count, sides) for word, sides in _SIDES.items()},
    "row-count-exact-check": _exact_row_count,
    "completeness-ratio-check": partial(_ratio, "completeness", of_nothing=1),
    "columns-are-complete-check": partial(_on_columns, "not_null"),
    "distinct-ratio-check": partial(_ratio, "distinct_ratio"),
    "unique-ratio-check": partial(_ratio, "unique_ratio"),
    "unique-rows-check": _unique_rows,
    "freshness-check": _freshness,
    "foreign-key-check": _foreign_key,
    "column-presence-check": lambda c: {
        "check": "has_columns",
        "columns": c.texts("required-columns"),
    },
    "schema-check": _schema,
}


def convert(fields: Fields, place: Place, ids: set[str]) -> Fields:
    """`ids` are those of the earlier checks, and get this one's."""
    config = Config(fields, place)
    converted = CONVERTERS[config.text("check")](config)
    if config.has("check-id"):
        converted = {"id": _unused(config.text("check-id"), ids, place), **converted}
    if config.has("severity") and config.choice("severity", "critical", "warning") == "warning":
        converted["severity"] = "warning"
    config.report_unread_keys()
    return converted


def _unused(wanted: str, ids: set[str], place: Place) -> str:
    """SparkDQ lets a repeated id overwrite the earlier check's result."""
    name, number = wanted, 1
    while name in ids:
        number += 1
        name = f"{wanted}-{number}"
    if name != wanted:
        place.warn(f"an earlier check has the id {wanted!r} too, so this one is {name!r}")
    ids.add(name)
    return name
