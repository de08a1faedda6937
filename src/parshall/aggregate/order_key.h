#pragma once

#include <bit>
#include <cstdint>
#include <limits>

#include "parshall/base/simd.h"

namespace parshall {

/// An integer that sorts as Spark sorts the double. All NaNs share the highest, and both zeros one.
PARSHALL_INLINE int64_t OrderKey(double value) {
  constexpr auto kInfinity = std::bit_cast<int64_t>(std::numeric_limits<double>::infinity());
  const auto bits = std::bit_cast<int64_t>(value);
  const int64_t size = bits & INT64_MAX;
  const int64_t key = bits < 0 ? -size : size;
  return size > kInfinity ? INT64_MAX : key;
}

inline double FromOrderKey(int64_t key) {
  return key < 0 ? -std::bit_cast<double>(-key) : std::bit_cast<double>(key);
}

}  // namespace parshall
