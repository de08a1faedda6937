"""Users' aggregators."""
