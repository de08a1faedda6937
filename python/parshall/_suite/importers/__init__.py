"""Other tools' configs as suites."""
