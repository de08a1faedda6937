"""Aggregators in SQL text."""
