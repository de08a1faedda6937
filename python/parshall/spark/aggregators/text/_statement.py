"""Rewrites the calls of aggregators in a statement, one SELECT at a time and from the inside out.

A call combines on the map side only if its SELECT's keys are known and Spark accepts that SELECT
alone. One that refers to an outer query does not, since Spark would add keys to it.
"""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from parshall._expr.column import quote_name
from parshall.spark.sql._tree import Node, follows_operand, parse, render, split, words
from ._calls import LookUp, SqlCall, replaced, usual_name
from ._select_block import GROUPING_ID, Analyse, Block, is_query, is_star, item_of

_SET_OPERATORS = ("union", "intersect", "except", "minus")
_AFTER_SET_OPERATOR = ("all", "distinct", "select", "from", "table", "values", "(")
_SORTS = ("order by", "sort by", "cluster by", "distribute by")
_INSERTS = ("insert into", "insert overwrite")
_NO_CTE = ("rollup", "cube", "schema", "offset", "ordinality", "(")
# The clauses whose aggregates belong to the SELECT's own grouping.
_GROUPED = ("", "having", "window", "qualify", "order", "sort")


@dataclass(frozen=True)
class Rewriter:
    look_up: LookUp
    columns_of: Analyse
    # The analysed plan of a query that Spark accepts.
    plan_of: Callable[[str], str]
    # Whether Spark accepts a query, and can give its columns to Python.
    fits_arrow: Callable[[str], bool]
    # Whether the text goes through spark.sql's formatter.
    is_formatted: bool = False
    # The WITH clauses in scope, from the outside in.
    ctes: tuple[str, ...] = ()

    def statement(self, nodes: Sequence[Node]) -> list[Node]:
        nodes, scopes = self._with_subqueries(nodes)
        done, at = [], 0
        while at < len(nodes):
            starts = words(nodes, at) == "select" or words(nodes, at - 1, 2) == "|> aggregate"
            if not starts or words(nodes, at - 1) == ".":
                done.append(nodes[at])
                at += 1
                continue
            end = _end_of_block(nodes, at)
            done += scopes[at]._block(nodes[at:end])
            at = end
        return replaced(done, self.look_up, SqlCall.collected)

    def expression(self, nodes: Sequence[Node]) -> list[Node]:
        """Rewrites only the expression's subqueries."""
        return self._with_subqueries(nodes)[0]

    def _with_subqueries(self, nodes: Sequence[Node]) -> tuple[list[Node], list["Rewriter"]]:
        """The nodes with their subqueries rewritten, and the scope at each node."""
        done: list[Node] = []
        scopes, scope, start = [], self, None
        for at, node in enumerate(nodes):
            scopes.append(scope)
            if node.text == ";":
                scope, start = self, None
            elif node.word == "with" and words(nodes, at + 1) not in _NO_CTE:
                start = at
            inner = (scope.statement if is_query(node) else scope.expression)(node.inner)
            if words(nodes, at - 1, 2) == "pivot (":
                inner = scope._pivot(inner)
            done.append(node._replace(inner=inner))
            if start is not None and is_query(node):
                scope = replace(self, ctes=(*self.ctes, render(done[start:])))
                start = start if words(nodes, at + 1) == "," else None
        return done, scopes

    def _pivot(self, nodes: list[Node]) -> list[Node]:
        end = next((i for i, node in enumerate(nodes) if node.word == "for"), len(nodes))
        return self._aliased(nodes[:end], self._written_names(nodes[:end])) + nodes[end:]

    def _alone(self, query: str) -> str:
        for cte in reversed(self.ctes):
            query = f"{cte} SELECT * FROM ({query})"
        return query

    def _analyse(self, query: str) -> list[str] | None:
        return self.columns_of(self._alone(query))

    def _calls(self, nodes: Sequence[Node]) -> list[SqlCall]:
        calls: list[SqlCall] = []
        replaced(nodes, self.look_up, lambda call: calls.append(call) or "0")  # type: ignore[func-returns-value]
        return calls

    def _block(self, nodes: list[Node]) -> list[Node]:
        if not self._calls(nodes):
            return nodes
        block = Block(nodes)
        for clause in block.clauses.keys() - _GROUPED:
            block.clauses[clause] = replaced(block.clauses[clause], self.look_up, SqlCall.collected)
        block.clauses[""] = self._aliased(block.clauses[""], self._names(block))
        calls = [call for clause in block.clauses.values() for call in self._calls(clause)]
        if any(not call.distinct and not call.is_over_window for call in calls):
            # The calls among the items must be such that Spark can say which items are keys.
            keys = Block(self._in_form(block, SqlCall.collected)).keys(self._analyse)
            if keys is not None and (combined := self._combined(block, keys)):
                return combined
        return self._in_form(block, SqlCall.collected)

    def _in_form(self, block: Block, form: Callable[[SqlCall], str], after: str = "") -> list[Node]:
        """`after` follows the FROM clause."""
        nodes = list(block.head)
        for name, clause in block.clauses.items():
            nodes += clause + parse(after * (name == "from"))
        return replaced(nodes, self.look_up, form)

    def _combined(self, block: Block, keys: list[str]) -> list[Node] | None:
        columns = ", ".join(key for key in keys if key != GROUPING_ID)
        if columns and not self.fits_arrow(self._alone(f"SELECT {columns} {block.text('from')}")):
            return None
        barrier = ""
        if not keys:
            if any(_has_star(clause) for name, clause in block.clauses.items() if name != "from"):
                return None
            # Spark would merge two aggregates without keys into one scan, and filter each one's
            # rows after they were combined. It merges nothing across generators that differ.
            number = zlib.crc32(block.text(*block.clauses).encode(errors="replace"))
            barrier = f" LATERAL VIEW explode(array({number})) parshall_barrier AS parshall_barrier"
        nodes = self._in_form(block, lambda call: call.combined(keys), barrier)
        query = render(nodes)
        if self._analyse(query) is None:
            return None
        # Spark adds this column if a set is repeated, and two copies of a row have one grouping_id.
        if GROUPING_ID in keys and "_gen_grouping_pos" in self.plan_of(self._alone(query)):
            return None
        return nodes

    def _written_names(self, items: Sequence[Node]) -> dict[int, str]:
        """The names, by position, of the items that Spark would name after a rewritten call."""
        return {
            i: " ".join(render(item).split())
            for i, item in enumerate(split(items))
            if item_of(item).alias is None and self._calls(item)
        }

    def _names(self, block: Block) -> dict[int, str]:
        names = self._written_names(block.clauses[""])
        if not names:
            return names
        found = self._analyse(render(self._in_form(block, SqlCall.shown)))
        items = split(block.clauses[""])
        stars = [i for i, item in enumerate(items) if is_star(item)]
        for i in names:
            # A star gives several columns, so an item after one is counted from the end.
            if found and not (stars and stars[0] < i < stars[-1]):
                name = usual_name(found[i - len(items) if stars and i > stars[0] else i])
                names[i] = name.replace("{", "{{").replace("}", "}}") if self.is_formatted else name
        return names

    @staticmethod
    def _aliased(items: Sequence[Node], names: dict[int, str]) -> list[Node]:
        texts = [
            render(item) + (f" AS {quote_name(names[i])} " if i in names else "")
            for i, item in enumerate(split(items))
        ]
        return parse(",".join(texts))


def _end_of_block(nodes: Sequence[Node], start: int) -> int:
    # After the last SELECT of a union, a sort is the union's.
    is_operand = any(words(nodes, start - back) in _SET_OPERATORS for back in (1, 2))
    for at in range(start + 1, len(nodes)):
        word = "" if words(nodes, at - 1) == "." else words(nodes, at)
        if word in (";", "|>", "select") or words(nodes, at, 2) in _INSERTS:
            return at
        is_set_operator = word in _SET_OPERATORS and words(nodes, at + 1) in _AFTER_SET_OPERATOR
        is_sort = is_operand and words(nodes, at, 2) in _SORTS
        if (is_set_operator or is_sort) and follows_operand(nodes, at):
            return at
    return len(nodes)


def _has_star(nodes: Sequence[Node]) -> bool:
    """Other than in count(*) or a subquery. It would take in a column that is added to FROM."""
    return any(map(is_star, split(nodes))) or any(
        _has_star(node.inner)
        for at, node in enumerate(nodes)
        if not is_query(node) and (words(nodes, at - 1), words(node.inner, 0, 2)) != ("count", "*")
    )
