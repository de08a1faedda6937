import argparse
from pathlib import Path

from parshall import _core

HELP = "print the CMAKE_PREFIX_PATH of the C++ library"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = "Prints the folder in which find_package(parshall) finds the library."


def main(arguments: argparse.Namespace) -> int:
    print(Path(_core.__file__).parent)
    return 0
