import argparse
import io
import os
import signal
import sys
from pathlib import Path

from . import _core
from ._api import check, run
from ._attach import require_pyspark
from ._data import load_data
from ._errors import Error
from ._report import Report
from ._suite import read_suite
from ._terminal import ProgressLine, print_report, printable

_EXIT_STATUS = {"passed": 0, "warned": 0, "failed": 1, "error": 2}


class _PrintVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print("parshall", version("parshall"))
        parser.exit()


def _thread_count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 1024:
        raise argparse.ArgumentTypeError("it must be from 1 to 1024")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    # An abbreviated flag would stop working when a later flag starts the same way.
    parser = argparse.ArgumentParser(
        prog="parshall", description="Data-quality checks in one pass.", allow_abbrev=False
    )
    parser.add_argument("--version", action=_PrintVersion, nargs=0, help="print the version")
    commands = parser.add_subparsers(dest="command", required=True)
    check = commands.add_parser(
        "check",
        help="run a suite over data",
        description="Runs a suite over data, which is read once.",
        epilog="Exit status: 0 if no critical check failed, 1 if one did, 2 on any error.",
        allow_abbrev=False,
    )
    check.add_argument("suite", metavar="SUITE", help="a YAML or JSON file of checks")
    check.add_argument("data", metavar="DATA", nargs="+", help="files, folders or globs")
    check.add_argument("--format", choices=["text", "json"], default="text", help="default: text")
    check.add_argument("--explain", action="store_true", help="print the plan; scan no rows")
    where = check.add_mutually_exclusive_group()
    where.add_argument("--threads", type=_thread_count, metavar="N", help="default: one per core")
    where.add_argument(
        "--spark", metavar="MASTER_OR_SC_URL", help="let Spark's workers read the files"
    )
    commands.add_parser("cmake-prefix", help="print the CMAKE_PREFIX_PATH of the C++ library")
    return parser


def _run(arguments: argparse.Namespace) -> Report:
    if arguments.spark is None:
        with ProgressLine() as progress:
            return run(arguments.data, arguments.suite, arguments.threads, progress)
    require_pyspark()
    from .spark._start import spark_at

    read_suite(arguments.suite).build()  # A mistake in it should not have to wait for Spark.
    with spark_at(arguments.spark) as spark:
        return check(arguments.data, arguments.suite, spark=spark)


def _check(arguments: argparse.Namespace) -> int:
    if arguments.explain:
        text, has_errors = _core.explain(
            read_suite(arguments.suite).build(), load_data(arguments.data)
        )
        print(printable(text), end="")
        return 2 if has_errors else 0
    report = _run(arguments)
    if arguments.format == "json":
        print(report.to_json())
    else:
        print_report(report)
    return _EXIT_STATUS[report.status]


def _report_error(error: Error, as_json: bool) -> int:
    print(f"parshall: {printable(str(error))}", file=sys.stderr)
    if as_json:
        print(_core.error_report(str(error), error.kind))
    return 2


def main() -> int:
    arguments = _parser().parse_args()
    if arguments.command == "cmake-prefix":
        print(Path(_core.__file__).parent)
        return 0
    as_json = arguments.format == "json"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8" if as_json else None, errors="backslashreplace")
    try:
        status = _check(arguments)
        sys.stdout.flush()
    except Error as error:
        return _report_error(error, as_json)
    except KeyboardInterrupt:
        print("parshall: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT
    except OSError as error:
        # Python flushes standard output again at exit, which would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _report_error(Error(f"cannot write the report: {error.strerror}", "io"), False)
    except Exception as error:  # Python's own exit status, 1, would read as a failed check.
        return _report_error(Error(f"{type(error).__name__}: {error}", "internal"), as_json)
    return status
