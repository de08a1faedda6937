#pragma once

/// Marks the public API. Everything else is hidden in the shared library.
#define PARSHALL_EXPORT __attribute__((visibility("default")))
