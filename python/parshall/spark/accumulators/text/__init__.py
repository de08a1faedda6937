"""UDFs that hold accumulators, in SQL text."""
