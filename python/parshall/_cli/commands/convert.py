import argparse

from parshall._cli.suite_output import add_suite_output_flags, write_suite

HELP = "rewrite a SparkDQ config as a suite"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Prints the suite that a SparkDQ config stands for."
    parser.add_argument("config", metavar="CONFIG", help="a YAML or JSON list of SparkDQ checks")
    add_suite_output_flags(parser)


def main(arguments: argparse.Namespace) -> int:
    from parshall._suite.importers.conversion import as_suite

    write_suite(lambda: as_suite(arguments.config), arguments, [arguments.config])
    return 0
