"""Errors, text, plain values and the process's settings."""
