"""The forms in which `parshall check` gives its report, and its exit status."""

import argparse

from . import _core
from ._errors import Error
from ._report import Report
from ._terminal import print_report

_EXIT_STATUS = {"passed": 0, "warned": 0, "failed": 1, "error": 2}


def add_output_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=["text", "json"], default="text", help="default: text")


def write_report(report: Report, arguments: argparse.Namespace) -> int:
    """Gives the exit status."""
    if arguments.format == "json":
        print(report.to_json())
    else:
        print_report(report)
    return _EXIT_STATUS[report.status]


def write_error(error: Error, arguments: argparse.Namespace) -> None:
    if arguments.format == "json":
        print(_core.error_report(str(error), error.kind))
