"""Runs the plans of many seeds in one session, and sums up their verdicts."""

from collections import Counter

from .compose import Plan
from .sources import Tables
from .trial import Trial

VERDICTS = "exact", "refused", "wrong", "failed"
MOST_REFUSED = 0.05


def outcomes(spark, engine, seeds, folder, has_delta=True, is_plain=False):
    tables = Tables(spark, folder)
    try:
        for seed in seeds:
            plan, own = Plan(seed, has_delta, engine == "classic"), folder / f"seed{seed}"
            own.mkdir()
            yield Trial(spark, plan, tables, own, is_plain).run()
    finally:
        tables.drop()


def shares(found):
    verdicts = Counter(outcome.verdict for outcome in found)
    parts = (f"{verdicts[v]} {v} ({verdicts[v] / len(found):.1%})" for v in VERDICTS)
    retried = sum(outcome.was_retried for outcome in found)
    return f"{len(found)} plans: {', '.join(parts)}; {retried} had a task retried"


def is_clean(found):
    verdicts = Counter(outcome.verdict for outcome in found)
    is_right = not verdicts["wrong"] and not verdicts["failed"]
    return is_right and verdicts["refused"] <= MOST_REFUSED * len(found)
