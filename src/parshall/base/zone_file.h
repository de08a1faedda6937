#pragma once

// The files of tzdata, whose format is RFC 8536. Arrow's reader ignores the rule at their end, and
// so has no summer time after the last listed change, which is in 2037 or, in slim files, long
// past.

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace parshall {

/// All in seconds.
struct ZoneHistory {
  /// The 400 years after which the calendar repeats, with its weekdays.
  static constexpr int64_t kCycle = int64_t{146'097} * 86'400;

  /// The instants at which the offset changes, in order.
  std::vector<int64_t> changes{};
  /// The offset before each change, and then that after the last.
  std::vector<int64_t> offsets{};
  /// The start of a cycle whose changes are all listed, and recur for ever.
  std::optional<int64_t> repeats_from{};
};

/// Looks in the folder TZDIR if that is set, or else in the system's. Empty if there is no such
/// file, or it is no zone.
std::optional<ZoneHistory> ReadZoneFile(std::string_view region);

}  // namespace parshall
