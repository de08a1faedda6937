"""Columns and UDFs."""
