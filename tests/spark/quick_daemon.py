"""PySpark's daemon, with the libraries loaded before it forks.

A limit or a failed task ends its worker, and each new one would spend a second on imports.
"""

import gc
import importlib
import os
import sys

_LIBRARIES = (
    "pandas",
    "pyarrow.compute",
    "pyspark.worker",
    "parshall.spark._attach",
)

if __name__ == "__main__":
    # The installed PySpark has bytecode, while the archive's would be compiled at each import.
    sys.path[:] = [path for path in sys.path if not path.endswith((".zip", ".jar"))]
    # No thread may be running at a fork.
    os.environ.update(OPENBLAS_NUM_THREADS="1", JE_ARROW_MALLOC_CONF="background_thread:false")
    for library in _LIBRARIES:
        importlib.import_module(library)
    gc.freeze()  # A worker collects garbage after each task.
    importlib.import_module("pyspark.daemon").manager()
