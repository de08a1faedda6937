"""The changes to PySpark's classes, one module for each kind of object."""
