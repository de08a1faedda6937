"""Parshall on stock Spark, classic and Connect. Nothing outside this package imports pyspark.

Workers import some of its modules, so this file imports none.
"""
