"""Generated plans are exact or refused up front. `python -m plans --seeds N` runs one again."""

import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from plans import survey
from plans.compose import Plan
from plans.counts import Counts
from plans.joins import good_and_bad, join
from plans.model import Call, Draft
from plans.operators import limit, where
from plans.sources import rows_of

pytestmark = pytest.mark.since("4.0", on="connect")

# Seed 99 has a WITH query that Spark cannot copy.
SHORT = {"classic": [*range(20), 99], "connect": range(25, 31)}
FULL = {"classic": "0:1000", "connect": "1000:1200"}
SECONDS_FOR_ALL = 7200
IDS = Counter(range(20))


@pytest.mark.delta
def test_a_short_set_of_plans(spark, engine, tmp_path):
    found = list(survey.outcomes(spark, engine, SHORT[engine], tmp_path))
    bad = [str(outcome) for outcome in found if outcome.verdict != "exact"]
    assert survey.is_clean(found), "\n".join([survey.shares(found), *bad])


def run_alone(*arguments, python=sys.executable):
    command = [python, "-m", "plans", *arguments]
    subprocess.run(command, cwd=Path(__file__).parent, check=True, timeout=SECONDS_FOR_ALL)


@pytest.mark.release
@pytest.mark.timeout(SECONDS_FOR_ALL + 60)
def test_the_full_set_of_plans(engine):
    run_alone("--engine", engine, "--seeds", FULL[engine])


@pytest.mark.release
@pytest.mark.classic
@pytest.mark.timeout(SECONDS_FOR_ALL + 60)
def test_plans_under_comet():
    """It fails unless Comet's operators were in most of the executed plans."""
    python = Path(__file__).parents[2] / "build" / "spark-4.1" / "bin" / "python"
    run_alone("--comet", "--seeds", "2000:2100", python=python)


@pytest.mark.classic
class TestTheModel:
    """A model that allowed too much would let every plan pass."""

    @pytest.fixture(autouse=True)
    def counted_frame(self):
        self.draft, self.counts = Draft(0, has_delta=False, has_rdd=False), Counts()
        self.call = Call("count", "pickled udf")
        self.frame = self.draft.frame("", "counted", self.call.on(rows_of(0, 20)), call=self.call)

    def allows(self, frame, counted):
        routes = self.counts.routes(frame, is_peek=False)[self.call]
        return self.counts.bounds(self.call, routes, frame.rows).complaint(counted) is None

    def act(self, frame):
        self.counts.settle(self.call, self.counts.routes(frame, is_peek=False)[self.call], IDS)

    def test_a_seed_gives_one_program(self):
        assert str(Plan(7)) == str(Plan(7)) != str(Plan(8))

    def test_a_frame_used_twice_counts_each_row_once(self):
        united = good_and_bad(self.draft, self.frame)
        assert self.allows(united, IDS)
        for wrong in IDS + IDS, IDS - Counter([1]) + Counter([2]), Counter():
            assert not self.allows(united, wrong)

    @pytest.mark.parametrize(("other", "may_skip"), [("k < 1", False), ("id < 0", True)])
    def test_beside_an_empty_side_it_is_all_or_nothing(self, other, may_skip):
        side = where(self.draft, self.draft.frame("", "other", rows_of(0, 20)), other)
        joined = join(self.draft, self.frame, side, "inner")
        assert self.allows(joined, IDS)
        assert self.allows(joined, Counter()) == may_skip
        assert not self.allows(joined, Counter(range(0, 20, 5)))

    def test_a_limit_counts_the_rows_that_it_gives(self):
        limited = limit(self.draft, self.frame)
        given = Counter(row.id for row in limited.rows)
        assert self.allows(limited, given)
        assert self.allows(limited, IDS)
        assert not self.allows(limited, given - Counter([0]))
        assert not self.allows(limited, given + Counter([0]))

    @pytest.mark.parametrize("is_child_filled", [False, True])
    def test_a_child_cache_keeps_only_what_it_has_read(self, is_child_filled):
        child = where(self.draft, self.frame)
        self.counts.cache(self.frame)
        self.counts.cache(child)
        self.act(child if is_child_filled else self.frame)
        assert not self.allows(child, IDS)
        self.counts.unpersist(self.frame)
        assert self.allows(child, Counter()) == is_child_filled
        assert self.allows(child, IDS) != is_child_filled
