"""A frame as the generator knows it: the code that makes it, and its true rows.

Every frame has the same four columns, all natural numbers, so any operator can follow any other.
"""

import itertools
import random
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

COLUMNS = "id", "k", "v", "w"
SCHEMA = "id long, k long, v long, w long"


class Row(NamedTuple):
    id: int
    k: int
    v: int
    w: int
    # The joins that it came through, and each (function, position in Call.values) that it needs.
    lineage: frozenset = frozenset()

    @property
    def values(self):
        return self[:4]

    def compute(self, expression):
        """The generator's expressions mean the same in Python as in SQL."""
        return eval(expression, self._asdict())

    def needing(self, *more):
        return self._replace(lineage=self.lineage.union(more))


@dataclass(eq=False)
class Call:
    """A function at one place in a plan, with the values that it is truly given."""

    name: str
    kind: str
    values: list = field(default_factory=list)
    fails_at: int | None = None  # The first task that meets this value raises.
    highest: int | None = None  # For `observe`, a value above this fails the check.

    def on(self, rows, expression="id"):
        first = len(self.values)
        self.values += [row.compute(expression) for row in rows]
        return [row.needing((self.name, first + i)) for i, row in enumerate(rows)]


@dataclass(eq=False)
class Frame:
    name: str
    code: str
    rows: list
    parents: tuple
    feature: str
    call: Call | None = None
    reads_views: bool = False
    limits: bool = False
    # A join or a false filter, whose inputs Spark may skip if none of its rows is needed.
    may_skip: bool = False

    def __str__(self):
        return self.name

    def ancestry(self):
        """Itself last, and each frame after its parents."""
        above = (frame for parent in self.parents for frame in parent.ancestry())
        return [*dict.fromkeys(above), self]


class Draft(random.Random):
    """The choices for one plan, and the frames that have been made for it."""

    def __init__(self, seed, has_delta, has_rdd):
        super().__init__(seed)
        self.has_delta, self.has_rdd = has_delta, has_rdd
        self.numbers = itertools.count(1)
        self._frames = {}

    def pick(self, weights):
        return self.choices(list(weights), list(weights.values()))[0]

    def chance(self, probability):
        return self.random() < probability

    def frame(self, feature, code, rows, *parents, **traits):
        # Spark finds a cache by its plan, so equal code must be one frame.
        if code not in self._frames:
            name = f"f{len(self._frames) + 1}"
            if traits.get("may_skip"):
                rows = [row.needing(name) for row in rows]
            self._frames[code] = Frame(name, code, rows, parents, feature, **traits)
        return self._frames[code]

    def sql(self, feature, text, rows, *parents, **traits):
        return self.frame(
            feature, f'spark.sql("{text}")', rows, *parents, reads_views=True, **traits
        )

    def condition(self):
        """No two are alike, so the optimizer cannot find that they contradict each other."""
        return (
            f"({self.choice(['id', 'v', 'w'])} + {next(self.numbers)}) % 4 < {self.randint(2, 3)}"
        )


def groups(rows, key="k"):
    found = defaultdict(list)
    for row in rows:
        found[row.compute(key)].append(row)
    return found


def lineage_of(rows):
    return frozenset().union(*(row.lineage for row in rows))


def summary(rows, key="k", summed="v"):
    """For each key: min(id), the key, a sum and count(*)."""
    return [
        Row(
            min(row.id for row in group),
            value,
            sum(row.compute(summed) for row in group),
            len(group),
            lineage_of(group),
        )
        for value, group in groups(rows, key).items()
    ]


def kept(rows, condition):
    return [row for row in rows if row.compute(condition)]


def projected(rows, *expressions):
    return [Row(*map(row.compute, expressions), row.lineage) for row in rows]


def first(rows, count):
    """Of equal rows Spark may keep any, so each needs only what all of them do."""
    return sorted(interchangeable(rows), key=lambda row: row.values)[:count]


def interchangeable(rows):
    common = {}
    for row in rows:
        common[row.values] = common.get(row.values, row.lineage) & row.lineage
    return [row._replace(lineage=common[row.values]) for row in rows]
