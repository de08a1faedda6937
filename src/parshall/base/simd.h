#pragma once

#include <bit>
#include <cstdint>  // Also defines __GLIBC__ where there is one.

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

namespace parshall {

/// An integer as a double. AVX2 cannot convert 64-bit integers, but each half can be placed in a
/// double's mantissa.
PARSHALL_INLINE double ToDoubleInLanes(int64_t value) {
  const uint64_t biased = static_cast<uint64_t>(value) ^ uint64_t { 1 } << 63;
  return (std::bit_cast<double>(biased >> 32 | 0x4530000000000000) - (0x1p84 + 0x1p63 + 0x1p52)) +
         std::bit_cast<double>((biased & 0xFFFFFFFF) | 0x4330000000000000);
}

}  // namespace parshall
