"""SQL text that Spark puts together from constants, parameters and variables."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile

from pyspark.sql import DataFrame

from parshall.spark.compat._tentative import tentatively
from ._tree import Node, parse, render, walk, words
from ._words import Statement

Run = Callable[[str], DataFrame]

_KEYWORD = re.compile(r"\b(identifier|immediate)\b", re.IGNORECASE)
_QUALIFIERS = ("", "session .", "system . session .")


def may_be_in(text: str) -> bool:
    return bool(_KEYWORD.search(text))


def _value_of(expression: str, run: Run, before: int = 0, after: int = 0) -> str | None:
    """The expression's value, or None if Spark cannot tell yet, as of a script's own variable.

    `before` and `after` count the statement's other parameters that go by position.
    """
    items = [*"?" * before, f"CAST(({expression}) AS STRING)", *"?" * after]
    with tentatively():
        value = run(f"SELECT {', '.join(items)}").collect()[0][before]
        return None if value is None else str(value)
    return None


def table_name(run: Run, statement: Statement, at: int) -> str:
    """The table's name as it is written there, or as an IDENTIFIER clause gives it."""
    if (statement.at(at), statement.at(at + 1)) != ("identifier", "("):
        return statement.name_at(at)
    end = statement.closing(at + 1)
    others = statement.words[:at], statement.words[end:]
    before, after = (sum(word.text == "?" for word in some) for some in others)
    return _value_of(statement.part(at + 2, end), run, before, after) or ""


def executed(nodes: Sequence[Node], run: Run) -> Iterator[str]:
    """The texts that EXECUTE IMMEDIATE may run, or parts of them."""
    starts = [at + 2 for at in range(len(nodes)) if words(nodes, at, 2) == "execute immediate"]
    values = []
    for start in starts:
        operand = takewhile(
            lambda node: node.text.lower() not in ("into", "using", ";"), nodes[start:]
        )
        values.append(_value_of(render(list(operand)), run))
    yield from filter(None, values)
    # A script may set a variable before it is run, and give a function's name apart from its call.
    if None in values or any(start > 2 for start in starts):
        yield from (f"{node.text[1:-1]}(0)" for node in walk(nodes) if node.kind == "string")


def with_function_names(
    nodes: Sequence[Node], run: Run, is_wanted: Callable[[str], object]
) -> list[Node]:
    """The nodes, with its name in place of each IDENTIFIER clause for a wanted function."""
    done: list[Node] = []
    for at, node in enumerate(nodes):
        if words(nodes, at - 1, 3) == "identifier ( (":
            name = parse(_value_of(render(node.inner), run) or "")
            if name and words(name, 0, len(name) - 1) in _QUALIFIERS and is_wanted(name[-1].name):
                done += parse(f"{done.pop().lead} {name[-1].text}")
                continue
        done.append(node._replace(inner=with_function_names(node.inner, run, is_wanted)))
    return done
