"""Reads Spark SQL text."""
