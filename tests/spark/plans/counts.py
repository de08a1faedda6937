"""The rules for what an action counts, applied to the model's frames and caches.

A function counts each row of its frame once for each action, however often the query uses that
frame. Under a limit it counts at least the rows that the result needs. Beneath a join that gives
the result nothing, it counts all rows or none. A cache counts once, until it is unpersisted.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from .model import lineage_of


class Reading(IntEnum):
    WHOLE = 0
    ALL_OR_NONE = 1
    PART = 2


@dataclass
class Bounds:
    least: Counter
    most: Counter
    allows_between: bool = False

    def complaint(self, counted):
        if extra := counted - self.most:
            return f"counted too often: {_listed(extra)}; missed: {_listed(self.least - counted)}"
        if missed := self.least - counted:
            return f"missed: {_listed(missed)}"
        if not self.allows_between and counted not in (self.least, self.most):
            return f"counted neither all rows nor none; missed: {_listed(self.most - counted)}"
        return None


def _listed(values):
    return f"{values.total()} {sorted(values.elements())[:12]}"


class Route(NamedTuple):
    """One way from an action down to a call."""

    reading: Reading
    caches: tuple  # Each cached frame on the way, with how the action reads it.


class Counts:
    def __init__(self):
        # For each cached frame and each call beneath it, the Bounds of what has yet to be counted.
        self._owed = {}

    def cache(self, frame):
        calls = [above.call for above in frame.ancestry() if above.call]
        self._owed.setdefault(
            frame, {c: Bounds(Counter(c.values), Counter(c.values)) for c in calls}
        )

    def unpersist(self, frame):
        del self._owed[frame]

    def routes(self, frame, is_peek):
        found, needed = defaultdict(list), lineage_of(frame.rows)

        def walk(frame, reading, caches):
            if frame in self._owed:
                caches += ((frame, reading),)
            if frame.limits:
                reading = Reading.PART
            if frame.may_skip and frame.name not in needed:
                reading = max(reading, Reading.ALL_OR_NONE)
            if frame.call:
                found[frame.call].append(Route(reading, caches))
            for parent in frame.parents:
                walk(parent, reading, caches)

        walk(frame, Reading.PART if is_peek else Reading.WHOLE, ())
        return found

    def bounds(self, call, routes, rows_needed):
        lineage = lineage_of(rows_needed)
        needed = Counter(v for i, v in enumerate(call.values) if (call.name, i) in lineage)
        result, everywhere = Bounds(Counter(), Counter()), Counter(call.values)
        for route in routes:
            least, most = Counter(call.values), Counter(call.values)
            for frame, _ in route.caches:
                least &= self._owed[frame][call].least
                most &= self._owed[frame][call].most
            everywhere &= least
            if route.reading is Reading.WHOLE:
                result.least |= least
            result.most |= most
            result.allows_between |= bool(most) and (route.reading is Reading.PART or least != most)
        if routes:
            # A needed row may have come from a cache, by any of the routes.
            result.least |= needed - (Counter(call.values) - everywhere)
        return result

    def settle(self, call, routes, counted):
        """Takes what an action has counted off what its caches owe."""
        reached = {}
        for route in routes:
            for frame, reading in route.caches:
                reached[frame] = min(reading, reached.get(frame, reading))
                if not self._owed[frame][call].most:
                    break
        for frame, reading in reached.items():
            owed = self._owed[frame][call]
            if reading is Reading.WHOLE:
                owed.least, owed.most = Counter(), Counter()
            elif all(route.caches and route.caches[-1][0] is frame for route in routes):
                owed.least, owed.most = owed.least - counted, owed.most - counted
            else:  # The count does not show how much of this cache was filled.
                owed.least = Counter()
