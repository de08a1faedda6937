"""The engines of `sql` checks."""
