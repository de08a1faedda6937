"""Keeps the later clauses of a SQL statement from changing which rows a site gets, or gives."""

import re

from ._order import POSITION
from ._sql_words import Statement


def _with_later_uses(statement: Statement, sites: list[int]) -> list[int]:
    """Also the positions that name a query of a WITH clause which has one."""
    sites = list(sites)
    for name, opening, closing in statement.common_tables():
        if any(opening < site < closing for site in sites):
            later = (at for at in statement.table_names() if at > closing)
            sites += [at for at in later if statement.at(at) == statement.at(name)]
    return sites


def sort_before_limits(statement: Statement, texts: list[str], sites: list[int]) -> None:
    """Without a sort, a limit stops part way through a partition, and takes any rows.

    `texts` are those of the statement's tokens, and `sites` are positions of its words.
    """
    sites = _with_later_uses(statement, sites)
    for at, limit in enumerate(statement.words):
        if limit.text != "limit" or not re.match(r"[\d?:{]", statement.at(at + 1)):
            continue
        start, _ = statement.extent(at)
        if not any(start <= site < at for site in sites):
            continue
        own = {word.text for word in statement.words[start:at] if word.depth == limit.depth}
        if statement.at(at - 1) == "|>":
            texts[limit.token] = f"ORDER BY {POSITION} |> LIMIT"
        elif "by" not in own or own.isdisjoint(["order", "sort", "cluster", "distribute"]):
            texts[limit.token] = f"ORDER BY {POSITION} LIMIT"


def keep_filters_above(statement: Statement, texts: list[str], calls: list[int]) -> None:
    """The optimizer would move a later filter beneath a deterministic call. It moves none that is
    random, and none through a sample.
    """
    for opening in statement.derived_tables():
        closing = statement.closing(opening)
        if closing < len(statement.words) and any(opening < call < closing for call in calls):
            texts[statement.words[opening].token] += "SELECT * FROM ("
            texts[statement.words[closing].token] += " TABLESAMPLE (100 PERCENT) REPEATABLE (0))"
    for at, word in enumerate(statement.words):
        is_having = word.text == "having" and statement.tokens[word.token].kind == "word"
        if is_having or (statement.at(at - 1), word.text) == ("|>", "where"):
            start, end = statement.extent(at)
            if any(start <= call < end for call in calls):
                texts[word.token] += " spark_partition_id() < 0 OR"
