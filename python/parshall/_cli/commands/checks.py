import argparse
import json
import sys

from parshall._base.errors import Error
from parshall._base.text import printable
from parshall._suite.catalogue import Kind, built_in_kinds
from parshall._suite.item import nearest

HELP = "list the checks and their keys"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Lists the checks that are built in, and those of installed packages."
    add = parser.add_argument
    add("names", metavar="CHECK", nargs="*", help="describe only these")
    add(
        "--format",
        choices=["text", "json", "markdown", "json-schema", "python"],
        default="text",
        help="json-schema describes a whole suite file, for an editor; python is parshall.checks",
    )
    add("--built-in", action="store_true", help="leave out the checks of installed packages")


def _installed_kinds() -> dict[str, Kind]:
    """One broken package must not hide the other checks."""
    from parshall._suite.plugins import Plugin, installed

    kinds = {}
    for name, points in installed().items():
        try:
            if name in built_in_kinds():
                raise Error(f"{points[0].value} is not used, since {name!r} is built in", "suite")
            kinds[name] = Plugin(points).kind
        except Error as error:
            print(f"parshall: {printable(str(error))}", file=sys.stderr)
    return kinds


def main(arguments: argparse.Namespace) -> int:
    from parshall._suite.describe.functions import checks_module
    from parshall._suite.describe.listing import as_json, as_text
    from parshall._suite.describe.reference import reference_page
    from parshall._suite.describe.schema import suite_schema

    only_built_in = arguments.built_in or arguments.format == "python"
    known = built_in_kinds() | ({} if only_built_in else _installed_kinds())
    for name in arguments.names:
        if name not in known:
            hint = f"; did you mean {meant!r}?" if (meant := nearest(name, known)) else ""
            raise Error(f"there is no check {name!r}{hint}", "suite")
    kinds = [known[name] for name in dict.fromkeys(arguments.names) or known]
    if arguments.format in ("json", "json-schema"):
        describe = as_json if arguments.format == "json" else suite_schema
        print(json.dumps(describe(kinds), indent=2))
    else:
        writers = {"text": as_text, "markdown": reference_page, "python": checks_module}
        print(printable(writers[arguments.format](kinds)))
    return 0
