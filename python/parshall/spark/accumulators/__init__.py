"""Accumulators on Spark that count each row once."""
