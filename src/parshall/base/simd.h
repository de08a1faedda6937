#pragma once

#include <cstdint>  // Defines __GLIBC__ where there is one.

// Compiles a function once for AVX2 and once for the baseline; the loader picks by the processor.
// That needs glibc's indirect functions, which run too early for ThreadSanitizer.
// Clang does not clone templates.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_THREAD__) && \
    !defined(__clang__)
#define PARSHALL_VECTORIZED __attribute__((target_clones("avx2", "default")))
#else
#define PARSHALL_VECTORIZED
#endif

// For a helper whose body has to be compiled as part of each clone.
#define PARSHALL_INLINE __attribute__((always_inline)) inline
