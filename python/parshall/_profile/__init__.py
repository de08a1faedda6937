"""Profiles and suggested suites."""
