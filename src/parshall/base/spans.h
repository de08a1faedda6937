#pragma once

// Lengths of time and times of day, as people write them. Both are counted in nanoseconds.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "parshall/base/number.h"

namespace parshall {

/// At most one of the two is not zero. The nanoseconds fit 64 bits as microseconds.
struct Span {
  int64_t months = 0;
  Int128 nanos = 0;
};

/// Amounts and units, as in 90m, 1h30m, 1.5s, -2 days or 1 month. A minus sign is refused where
/// spaces part several amounts, as some take it for the first of them and some for all.
std::optional<Span> ParseSpan(std::string_view text);
/// In the largest unit that needs no fraction: 90m.
std::string FormatSpan(int64_t micros);

/// The time since midnight of 9:05, 09:05:30.5 or 9:05 PM. The day ends with 24:00.
std::optional<Int128> ParseTimeOfDay(std::string_view text);
/// A span without months, or one as programs write it: 100:05:00, PT2H, or 1 day, 2:05:00.
std::optional<Int128> ParseDuration(std::string_view text);

}  // namespace parshall
