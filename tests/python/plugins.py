"""Puts packages that offer checks where Python finds installed ones."""

from helpers import write

ACME = '''
from dataclasses import dataclass
from typing import Literal

import parshall


@dataclass(frozen=True)
class MultipleOf(parshall.RowCheck):
    """The value is a whole number of steps.

    More that is not listed."""

    column: str
    step: int = 1

    def __post_init__(self):
        if self.step == 0:
            raise ValueError("a step of 0")

    def predicate(self):
        return f"{self.column} % {self.step} = 0"


class Total(parshall.ObservableCheck):
    def __init__(self, column, *, most: float | None, of: Literal["max", "sum"] = "sum", **rest):
        super().__init__(**rest)
        self.expr, self.most = f"{of}({column})", most

    def aggregations(self):
        return {"total": self.expr}

    def judge(self, values):
        return parshall.Verdict(values["total"] <= self.most * 1.0, values["total"])


class KindOfData(parshall.ClassicCheck):
    def evaluate(self, data):
        return parshall.Verdict(True, type(data).__name__)
'''


def install(folder, package, source, checks):
    write(folder / f"{package}.py", source)
    info = folder / f"{package}-1.0.dist-info"
    write(info / "METADATA", f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
    lines = [f"{name} = {package}:{target}" for name, target in checks.items()]
    write(info / "entry_points.txt", "\n".join(["[parshall.checks]", *lines]))


def install_acme(folder):
    checks = {"multiple_of": "MultipleOf", "total-check": "Total", "kind_of_data": "KindOfData"}
    install(folder, "acme", ACME, checks)
