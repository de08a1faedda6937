"""The data that a run reads, and the files that it may write."""
