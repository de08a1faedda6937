"""One module for each command, with `HELP`, `add_arguments(parser)` and `main(arguments)`.

Every start of the command line imports them all, so they import what is slow inside `main`.
"""
