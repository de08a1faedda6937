#pragma once

#include <bit>
#include <cstdint>

#include "parshall/base/simd.h"

namespace parshall {

/// The same as a cast. AVX2 cannot convert 64-bit integers, but each half can be placed in a
/// double's mantissa.
PARSHALL_INLINE double ToDoubleInLanes(int64_t value) {
  const uint64_t biased = static_cast<uint64_t>(value) ^ uint64_t { 1 } << 63;
  return (std::bit_cast<double>(biased >> 32 | 0x4530000000000000) - (0x1p84 + 0x1p63 + 0x1p52)) +
         std::bit_cast<double>((biased & 0xFFFFFFFF) | 0x4330000000000000);
}

}  // namespace parshall
