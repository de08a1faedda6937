#pragma once

/// Marks what the shared library shows: the API, and in `internal` what the Python module needs.
#define PARSHALL_EXPORT __attribute__((visibility("default")))
