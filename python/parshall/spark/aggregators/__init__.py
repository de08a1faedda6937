"""Users' aggregators on Spark."""
