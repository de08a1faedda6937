"""What reaches into PySpark, and makes classic Spark and Connect look alike."""
