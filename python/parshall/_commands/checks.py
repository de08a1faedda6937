import argparse
import json
import sys

from .._catalogue import Kind, built_in_kinds
from .._errors import Error
from .._suite_item import nearest
from .._text import printable

HELP = "list the checks and their keys"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Lists the checks that are built in, and those of installed packages."
    add = parser.add_argument
    add("names", metavar="CHECK", nargs="*", help="describe only these")
    add(
        "--format",
        choices=["text", "json", "markdown", "json-schema"],
        default="text",
        help="json-schema describes a whole suite file, for an editor",
    )
    add("--built-in", action="store_true", help="leave out the checks of installed packages")


def _installed_kinds() -> dict[str, Kind]:
    """One broken package must not hide the other checks."""
    from .._plugins import Plugin, installed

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
    from .._check_list import as_json, as_text
    from .._reference import reference_page
    from .._suite_schema import suite_schema

    known = built_in_kinds() | ({} if arguments.built_in else _installed_kinds())
    for name in arguments.names:
        if name not in known:
            hint = f"; did you mean {meant!r}?" if (meant := nearest(name, known)) else ""
            raise Error(f"there is no check {name!r}{hint}", "suite")
    kinds = [known[name] for name in dict.fromkeys(arguments.names) or known]
    if arguments.format in ("json", "json-schema"):
        describe = as_json if arguments.format == "json" else suite_schema
        print(json.dumps(describe(kinds), indent=2))
    else:
        print(printable((as_text if arguments.format == "text" else reference_page)(kinds)))
    return 0
