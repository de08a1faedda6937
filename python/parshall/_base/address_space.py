"""Imported before pyarrow, whose allocator reads its settings as it is loaded."""

import os
import resource

# That allocator reserves 1 GB of addresses at a time, which under `ulimit -v` may leave none for
# the rest of the process.
if any(
    resource.getrlimit(limit)[0] != resource.RLIM_INFINITY
    for limit in (resource.RLIMIT_AS, resource.RLIMIT_DATA)
):
    os.environ.setdefault("MIMALLOC_ARENA_RESERVE", "64MiB")
