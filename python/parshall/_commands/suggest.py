import argparse

from .._destination import local_path, write_whole
from .._engine_flags import add_engine_flags, chosen_spark
from .._errors import Error
from .._profile import run_over, suite_for
from .._terminal import ProgressLine

HELP = "write a starter suite for some data"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Writes a commented suite that the data passes, for you to edit."
    add = parser.add_argument
    add("data", metavar="DATA", nargs="+", help="files, folders, globs, or - for standard input")
    add_engine_flags(parser)
    add("--output", default="-", metavar="PATH", help="default: standard output")
    add("--overwrite", action="store_true", help="let --output replace a file")


def main(arguments: argparse.Namespace) -> int:
    output = None if arguments.output in ("-", "/dev/stdout") else arguments.output
    # A suite that is there has most likely been edited since.
    if output is not None and local_path(output, "--output").is_file() and not arguments.overwrite:
        raise Error(f"{output} is there already; --overwrite replaces it", "suite")
    with chosen_spark(arguments) as spark, ProgressLine() as progress:
        suite = suite_for(run_over(arguments.data, arguments.threads, spark, progress))
    if output is None:
        print(suite, end="")
    else:
        write_whole(output, suite, arguments.data)
    return 0
