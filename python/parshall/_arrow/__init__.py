"""Arrow's types and values as Python's, and back."""
