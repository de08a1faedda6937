#pragma once

// DuckDB and PostgreSQL write an infinite date or timestamp as the end of its integer's range.

#include <cstdint>

namespace parshall {

inline constexpr int64_t kInfiniteDate = INT32_MAX;
inline constexpr int64_t kInfiniteTime = INT64_MAX;

inline bool IsInfinite(int64_t value, int64_t infinity) {
  return value >= infinity || value <= -infinity;
}

}  // namespace parshall
