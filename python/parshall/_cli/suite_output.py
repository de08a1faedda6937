"""Where a command that makes a suite puts it."""

import argparse
from collections.abc import Callable

from parshall._base.errors import Error
from parshall._sources.destination import local_path, require_apart, write_whole


def add_suite_output_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output", default="-", metavar="PATH", help="default: standard output")
    parser.add_argument("--overwrite", action="store_true", help="let --output replace a file")


def write_suite(make: Callable[[], str], arguments: argparse.Namespace, data: object) -> None:
    """A path that will not do is refused before `make` is called, as that may take long."""
    path = arguments.output
    if path in ("-", "/dev/stdout"):
        print(make(), end="")
        return
    require_apart([path], data)
    # A suite that is there has most likely been edited since.
    if local_path(path, "--output").is_file() and not arguments.overwrite:
        raise Error(f"{path} is there already; --overwrite replaces it", "suite")
    write_whole(path, make(), data, replace=arguments.overwrite)
