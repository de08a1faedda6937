"""What is kept from one release to the next. Run it to print tests/golden/api.txt."""

import argparse
import dataclasses
import inspect
import re
import subprocess
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import pyarrow as pa

import parshall
from parshall._cli import _parser
from parshall._suite.custom_checks import Check

# Users get these from a call, so their constructors are no part of the API.
MADE_BY_PARSHALL = {
    "Accumulator",
    "CheckResult",
    "ChecksFailed",
    "Column",
    "ColumnProfile",
    "FailedGroup",
    "Frame",
    "Profile",
    "Report",
    "Sample",
    "Split",
}


class Entry(NamedTuple):
    owner: str
    name: str
    signature: str = ""
    # The arguments that a caller may leave out, and so has to learn of.
    options: tuple[str, ...] = ()
    value: object = None

    def __str__(self):
        return f"{self.owner}{' ' if self.name.startswith('-') else '.'}{self.name}{self.signature}"


def entry_of(owner, name, function):
    given = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    bare = inspect.Signature([p.replace(annotation=p.empty) for p in given])
    options = tuple(p.name for p in given if p.default is not p.empty)
    return Entry(owner, name, str(bare), options, function)


def instances():
    """By what the docs call them. Attributes that a constructor sets show only in an instance."""
    table = pa.table({"x": ["a", "a", None], "n": [1, 2, 3]})
    suite = [{"check": "not_null", "column": "x"}]
    session = parshall.Session()
    frame = session.from_arrow(table)
    report = parshall.check(table, suite)
    profile = parshall.profile(table)
    return {
        "Session": session,
        "Report": report,
        "Profile": profile,
        "Split": parshall.split(table, suite),
        "Error": parshall.Error("", "io"),
        "ChecksFailed": parshall.ChecksFailed(report),
        "Accumulator": session.accumulator("a"),
        "Session.udf": session.udf,
        "Frame.groupBy()": frame.groupBy(),
        "Frame.write": frame.write,
        "udf()": parshall.udf(len),
        "udaf()": parshall._aggregate.aggregator.UserDefinedAggregate,
        "observe()[1]": parshall.observe(frame, suite)[1],
        "ColumnProfile.lengths": profile["x"].lengths,
        "ColumnProfile.frequent[]": profile["x"].frequent[0],
        "ColumnProfile.histogram[]": profile["n"].histogram[0],
    }


def members_of(owner, example):
    kind = example if isinstance(example, type) else type(example)
    ours = [base for base in kind.__mro__ if base.__module__.startswith("parshall")]
    names = {name for base in ours for name in vars(base)}
    if dataclasses.is_dataclass(kind):
        names |= {field.name for field in dataclasses.fields(kind)}
    if example is not kind:
        names |= set(getattr(example, "__dict__", ()))
    for name in sorted(name for name in names if not name.startswith("_")):
        member = getattr(kind, name, None)
        is_method = inspect.isfunction(member)
        yield entry_of(owner, name, member) if is_method else Entry(owner, name, value=member)


def names_of(module, examples):
    for name in dir(module):
        value = getattr(module, name)
        if isinstance(value, ModuleType):
            yield Entry(module.__name__, name, value=value)
            yield from names_of(value, examples)
        elif name in MADE_BY_PARSHALL or (
            inspect.isabstract(value) and not issubclass(value, Check)
        ):
            yield Entry(module.__name__, name, value=value)
        else:
            yield entry_of(module.__name__, name, value)
        if isinstance(value, type):
            yield from members_of(name, examples.pop(name, value))


def python_api():
    examples = instances()
    yield from names_of(parshall, examples)
    for owner, example in examples.items():
        yield from members_of(owner, example)


def flags(parser=None, command="parshall"):
    for action in (parser or _parser())._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                yield from flags(inner, f"{command} {name}")
            continue
        choices = " " + "|".join(action.choices) if action.choices else ""
        for flag in action.option_strings:
            if flag != "-h":
                yield Entry(command, flag, choices)


def cpp_names():
    """The library's own symbols outside `internal`, such as Run and Suite::Add."""
    library = Path(parshall._core.__file__).parent / "lib/libparshall.so"
    symbols = subprocess.check_output(["nm", "-DC", "--defined-only", library], text=True)
    found = re.findall(r"^\w+ T parshall::(?!internal::)([\w:]+)[\[(]", symbols, re.MULTILINE)
    return sorted(set(found))


def listing():
    lines = [*map(str, python_api()), *map(str, flags()), *(f"parshall::{n}" for n in cpp_names())]
    return "".join(f"{line}\n" for line in lines)


if __name__ == "__main__":
    print(listing(), end="")
