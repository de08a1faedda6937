"""Runs suites, splits and profiles on Spark."""
