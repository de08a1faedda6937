"""Runs generated plans in a Spark of its own. The exit status is 1 unless they ran clean."""

import argparse
import re
import sys
import tempfile
import time
import warnings
from collections import Counter
from pathlib import Path

import jars
import parshall
from counting import jvm_context
from sessions import QUICK, start_spark
from . import survey
from .compose import Plan


def _seeds(text):
    seeds = []
    for part in text.split(","):
        start, _, stop = part.partition(":")
        seeds += range(int(start), int(stop or int(start) + 1))
    return list(dict.fromkeys(seeds))


def _arguments():
    parser = argparse.ArgumentParser(prog="python -m plans", description=__doc__)
    parser.add_argument("--engine", choices=["classic", "connect"], default="classic")
    parser.add_argument("--seeds", type=_seeds, default="0:25", help="such as 17, or 0:500,731")
    parser.add_argument(
        "--comet", action="store_true", help="on classic PySpark 4.1, without Delta"
    )
    parser.add_argument("--plain", action="store_true", help="test the model: count nothing")
    parser.add_argument("--show", action="store_true", help="print the programs and run nothing")
    arguments = parser.parse_args()
    if arguments.comet and (arguments.engine, jars.SPARK) != ("classic", "4.1"):
        parser.error("--comet needs --engine=classic, and the Python of `make spark-env-4.1`")
    return arguments


class CometOperators:
    """Finds Comet's operators in the plans that Spark has executed."""

    def __init__(self, spark):
        self._store = spark._jsparkSession.sharedState().statusStore()
        self._latest = -1

    def since_last_asked(self):
        jvm_context().listenerBus().waitUntilEmpty()
        executions, found = self._store.executionsList().iterator(), set()
        while executions.hasNext():
            execution = executions.next()
            if execution.executionId() > self._latest:
                self._latest = execution.executionId()
                found.update(re.findall(r"\(\d+\) (Comet\w+)", execution.physicalPlanDescription()))
        return found


def _run(spark, arguments, folder):
    comet = CometOperators(spark) if arguments.comet else None
    found, operators, with_comet, started = [], Counter(), 0, time.monotonic()
    for outcome in survey.outcomes(
        spark, arguments.engine, arguments.seeds, folder, not arguments.comet, arguments.plain
    ):
        found.append(outcome)
        if outcome.verdict != "exact":
            print(outcome, flush=True)
        if comet and (used := comet.since_last_asked()):
            operators.update(used)
            with_comet += 1
        if len(found) % 25 == 0 or len(found) == len(arguments.seeds):
            print(f"{survey.shares(found)}; {time.monotonic() - started:.0f} s", flush=True)
    if comet:
        print(f"{with_comet} plans ran with Comet's operators: {dict(operators.most_common())}")
    return survey.is_clean(found) and (not comet or with_comet >= len(found) / 2)


def main():
    arguments = _arguments()
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas|Failed to set")
    if arguments.show:
        for seed in arguments.seeds:
            plan = Plan(seed, not arguments.comet, arguments.engine == "classic")
            print(f"# seed {seed}\n{plan}\n")
        return 0
    settings = {**QUICK, **(jars.with_comet() if arguments.comet else jars.with_delta())}
    with tempfile.TemporaryDirectory() as folder:
        spark = start_spark(arguments.engine, Path(folder), settings=settings)
        try:
            if not arguments.plain:
                parshall.attach(spark)
            return int(not _run(spark, arguments, Path(folder)))
        finally:
            spark.stop()


sys.exit(main())
