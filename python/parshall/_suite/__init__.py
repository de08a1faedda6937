"""Suites, however they are given, and the checks that users write."""
