"""The struct functions on Spark."""
