"""Reads the plans that Spark prints."""
