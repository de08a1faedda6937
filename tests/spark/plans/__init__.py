"""Generates Spark programs from seeds, and compares what they count with a model in plain Python.

From tests/spark, `python -m plans --seeds 17` runs one plan, and `--help` lists the options.
"""
