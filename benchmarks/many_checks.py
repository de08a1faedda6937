"""Grows a suite with checks that all differ, and have no new column or pattern."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, count, cycle, islice

from items import Item, Items, between, in_set, length, metric, not_in_set, satisfies


@dataclass(frozen=True)
class Columns:
    """What checks may be written about. Numbers and lengths come with the span of most values."""

    numbers: dict[str, tuple[float, float]]
    codes: dict[str, Sequence[object]]
    lengths: dict[str, tuple[int, int]]


class _Author:
    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._chance = random.Random(0)

    def _number(self) -> str:
        return self._chance.choice(list(self._columns.numbers))

    def _bound(self, name: str, start: float, end: float) -> float:
        """Between two shares of the way through the column's span."""
        low, high = self._columns.numbers[name]
        bound = low + (high - low) * self._chance.uniform(start, end)
        return round(bound) if isinstance(low, int) else round(bound, 3)

    def _some_codes(self) -> tuple[str, tuple[object, ...]]:
        name, values = self._chance.choice(list(self._columns.codes.items()))
        size = self._chance.randint(2, min(20, len(values) - 1))
        return name, tuple(sorted(self._chance.sample(values, size), key=values.index))

    def _condition(self) -> str:
        name, values = self._some_codes()
        number = self._number()
        return self._chance.choice(
            [
                f"{name} = {values[0]!r}",
                f"{name} IN {values[:4]}",
                f"{number} > {self._bound(number, 0.1, 0.9)}",
            ]
        )

    def range(self) -> Item:
        name = self._number()
        return between(name, self._bound(name, -0.05, 0.1), self._bound(name, 0.7, 1.2))

    def set(self) -> Item:
        return self._chance.choice([in_set, not_in_set])(*self._some_codes())

    def length(self) -> Item:
        name, (low, high) = self._chance.choice(list(self._columns.lengths.items()))
        return length(name, self._chance.randint(1, low + 1), high + self._chance.randint(0, 12))

    def predicate(self) -> Item:
        a, b = self._chance.sample(list(self._columns.numbers), 2)
        most_a, most_b = self._bound(a, 0.5, 1), self._bound(b, 0.5, 1)
        forms = [
            f"{a} * {b} < {round(most_a * most_b, 3)}",
            f"{a} + {b} <= {round(most_a + most_b, 3)}",
            f"{a} < {most_a} OR {b} < {most_b}",
            f"{a} IS NOT NULL OR {b} < {most_b}",
            f"NOT ({self._condition()} AND {a} > {most_a})",
        ]
        return satisfies(self._chance.choice(forms))

    def metric(self) -> Item:
        function = self._chance.choice(["avg", "sum", "min", "max", "stddev"])
        if self._chance.random() < 0.25:
            return metric(f"count_if({self._condition()})")
        return metric(f"{function}({self._number()})")

    def with_where(self, item: Item) -> Item:
        where = self._condition()
        sql = f"{item.sql} FILTER (WHERE {where})"
        counts = item.sql.startswith("count_if")  # In DuckDB, count_if of no rows is NULL.
        return Item({**item.check, "where": where}, f"coalesce({sql}, 0)" if counts else sql)

    def row_check_with_where(self) -> Item:
        kinds = [self.range, self.range, self.set, self.length, self.predicate]
        return self.with_where(self._chance.choice(kinds)())

    def metric_with_where(self) -> Item:
        return self.with_where(self.metric())


def with_more_checks(suite: Items, columns: Columns, total: int) -> Items:
    author = _Author(columns)
    mix: dict[Callable[[], Item], int] = {
        author.range: 75,
        author.set: 45,
        author.length: 25,
        author.predicate: 40,
        author.row_check_with_where: 45,
        author.metric: 20,
        author.metric_with_where: 20,
    }
    items = dict(suite)
    known = {item.sql for item in suite.values()}
    kinds = cycle([write for write, share in mix.items() for _ in range(share)])
    for write in islice(kinds, total - len(suite)):
        # There are only so many different lengths and plain metrics; a `where` makes more.
        tries = chain((write() for _ in range(100)), (author.with_where(write()) for _ in count()))
        item = next(item for item in tries if item.sql not in known)
        known.add(item.sql)
        items[f"{write.__name__}_{len(items)}"] = item
    return items
