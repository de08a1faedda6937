"""Keeps the later clauses of a SQL statement from changing which rows a site gets, or gives."""

from parshall.spark.accumulators import _plans
from parshall.spark.plan._order import POSITION
from parshall.spark.sql._words import Statement

# Always false, but the optimizer moves no condition that is random.
RANDOM_FALSE = "spark_partition_id() < 0"
_FILTERING = ("where", "join", "having", "qualify")


def _with_later_uses(statement: Statement, sites: list[int]) -> list[int]:
    """The sites, and the positions that name a query of a WITH clause which has one."""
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
    for at in statement.limits():
        limit, (start, _) = statement.words[at], statement.extent(at)
        if not any(start <= site < at for site in sites):
            continue
        own = {word.text for word in statement.words[start:at] if word.depth == limit.depth}
        if statement.at(at - 1) == "|>":
            texts[limit.token] = f"ORDER BY {POSITION} |> LIMIT"
        elif "by" not in own or own.isdisjoint(["order", "sort", "cluster", "distribute"]):
            texts[limit.token] = f"ORDER BY {POSITION} LIMIT"


def keep_filters_above(
    statement: Statement, texts: list[str], calls: list[int], *, in_subqueries: bool
) -> None:
    """The optimizer would move a later filter beneath a deterministic call, but not a sample.

    Spark takes no barrier in a correlated subquery, so those of expressions can be left out.
    """
    queries = {at: statement.closing(at) for at in statement.queries()}
    left_out = [] if in_subqueries else queries.keys() - statement.derived_tables()

    def has_call(start: int, end: int) -> bool:
        return any(start <= call < end for call in calls)

    for at, word in enumerate(statement.words):
        is_quoted = statement.tokens[word.token].kind == "quoted name"
        if is_quoted or any(opening <= at < queries[opening] for opening in left_out):
            continue
        if at in queries and queries[at] < len(statement.words) and has_call(at, queries[at]):
            texts[word.token] += "SELECT * FROM ("
            texts[statement.words[queries[at]].token] += (
                " TABLESAMPLE (100 PERCENT) REPEATABLE (0))"
            )
        elif word.text in ("having", "qualify") and has_call(*statement.extent(at)):
            texts[word.token] += f" {RANDOM_FALSE} OR"
        elif word.text == "|>" and has_call(statement.extent(at)[0], at):
            texts[word.token] += f" WHERE NOT {RANDOM_FALSE} |>"
        elif word.text == "pivot" and statement.at(at + 1) == "(":
            end = statement.closing(at + 1)
            if end < len(statement.words) and has_call(at, end) and statement.at(at - 1) != "|>":
                _refuse_filter_after(statement, end)


def _refuse_filter_after(statement: Statement, pivot_end: int) -> None:
    for word in statement.words[pivot_end : statement.extent(pivot_end)[1]]:
        if word.text in _FILTERING and word.depth == statement.words[pivot_end].depth:
            raise _plans.refusal(
                "Spark would move a later filter beneath its PIVOT", "put the PIVOT in a subquery"
            )
