"""The ways to run a suite."""
