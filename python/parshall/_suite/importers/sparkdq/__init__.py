"""SparkDQ's configs."""
