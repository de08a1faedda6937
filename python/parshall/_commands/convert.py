import argparse
import sys
from pathlib import Path

from .._destination import write_whole
from .._errors import Error

HELP = "rewrite a SparkDQ config as a suite"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Prints the suite that a SparkDQ config stands for."
    parser.add_argument("config", metavar="CONFIG", help="a YAML or JSON list of SparkDQ checks")
    parser.add_argument("--output", metavar="PATH", help="write the suite to this file")
    parser.add_argument("--overwrite", action="store_true", help="let --output replace a file")


def main(arguments: argparse.Namespace) -> int:
    from .._conversion import as_suite

    text, path = as_suite(arguments.config), arguments.output
    if path is None:
        sys.stdout.write(text)
    elif Path(path).is_file() and not arguments.overwrite:
        raise Error(f"{path} exists; --overwrite replaces it", "io")
    else:
        write_whole(path, text, [arguments.config])
    return 0
