"""A run that is judged against its history, and then joins it."""

import json
import math
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import takewhile
from pathlib import PurePath
from typing import TYPE_CHECKING

from ._data import Path
from ._destination import is_url, local_path, without_secrets
from ._errors import Error, encodable
from ._report import Report
from ._run import Run

if TYPE_CHECKING:
    from ._history_file import Entry

_PLOTTED = 90
_DATE = re.compile(
    r"""(?<!\d)(?:19|20)\d\d([-_./]?)(?:0[1-9]|1[0-2])  # A year and a month,
        (?:\1(?:[0-2]\d|3[01])                          # a day,
           (?:[-_T /]?\d\d(?:(?:[-_:/]|%3A)?\d\d){0,2}(?:\.\d+)?(?:Z|\+00:?00)?)?  # and a time.
        )?(?!\d)
      | (?:(?<=\byear=)|(?<=\bmonth=)|(?<=\bday=)|(?<=\bhour=))\d+""",
    re.VERBOSE,
)


def check_with_history(
    run: Run,
    evaluate: Callable[[Run], Report],
    history: Path | None,
    dataset: str | None,
    of_all: bool = False,
) -> Report:
    if history is None:
        if dataset is not None:
            raise ValueError("dataset= needs history=")
        return evaluate(run)
    from ._history_file import HistoryFile

    path = local_path(history, "the history")
    if dataset is not None and not dataset.strip():
        raise Error("the dataset's name is empty", "suite")
    name = encodable(dataset or _default_name(run, path.parent))
    if of_all:  # Totals are another series than the partitions' own figures.
        name += " (all)"
    run.build_suite()  # A wrong suite should leave no file behind.
    file = HistoryFile(path)
    file.create()
    known = file.datasets() if dataset is None else []

    report = evaluate(replace(run, past=lambda check: file.baseline(name, check)))
    file.record(_entries(report, name, run.now))
    report._history = file.latest(name, (check.id for check in report.checks), _PLOTTED, run.now)
    if known and name not in known:
        report._add_note(
            f"the dataset {name!r} is new to the history; to go on with another, "
            f"such as {known[0]!r}, name it with --dataset"
        )
    return report


def _default_name(run: Run, folder: PurePath) -> str:
    """The data's path without its dates, so that each day's file is of the same dataset.

    It is not the suite's name, as two datasets under one suite would then mix in silence.
    """
    given = run.data if isinstance(run.data, list | tuple) else [run.data]
    paths = [os.fspath(path) for path in given if isinstance(path, str | os.PathLike)]
    if not paths or paths == ["-"]:
        return PurePath(run.suite.file).stem or "default"
    # From the history's folder, so that neither the working directory nor a move changes it.
    places = (without_secrets(p) if is_url(p) else os.path.relpath(p, folder) for p in paths)
    names = sorted({_DATE.sub("*", place).rstrip("/") for place in places})
    if len(names) == 1:
        return names[0]
    levels = zip(*(name.split("/") for name in names), strict=False)
    return "/".join([*(parts[0] for parts in takewhile(lambda p: len(set(p)) == 1, levels)), "*"])


def _entries(report: Report, dataset: str, now: int) -> Iterator["Entry"]:
    from ._history_file import Entry

    for result, fields in zip(report.checks, report.to_dict()["checks"], strict=True):
        value = fields.get("value")
        is_number = isinstance(value, int | float | Decimal) and not isinstance(value, bool)
        text = str(value) if is_number else json.dumps(value, ensure_ascii=False)
        yield Entry(
            dataset=dataset,
            check_id=result.id,
            time=now,
            kind=result.check,
            severity=result.severity,
            status=result.status,
            run_status=report.status,
            in_baseline=result.status == "passed" and report.status in ("passed", "warned"),
            run_rows=report.rows,
            value=None if value is None else text,
            figure=float(text) if is_number and math.isfinite(float(text)) else None,
            judged_rows=result.judged_rows,
            failed_rows=result.failed_rows,
            skipped_rows=result.skipped_rows,
            judged_groups=result.judged_groups,
            failed_groups=result.failed_groups,
        )
