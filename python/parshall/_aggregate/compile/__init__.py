"""Turns an aggregator's `reduce` and `merge` into native loops. Only this package imports Numba.

Numba reads the bytecode and supplies LLVM. Its own typing is not used, as there an integer wraps
and a variable that may be an int or a float is a float. Here a number keeps Python's meaning, and
where native code cannot follow, as with an exception or an integer beyond 64 bits, the loop *gives
up*: it stops before that row, and the interpreter does the rest of the batch.
"""
