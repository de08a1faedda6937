#pragma once

// Java's old classes count days by the Julian calendar before 15 October 1582, so their 0001-01-01
// is the Gregorian 0000-12-30. Rebasing gives the value whose Gregorian name is the writer's.

#include <cstdint>
#include <span>
#include <string>

#include "parshall/base/arrow_fwd.h"
#include "parshall/base/calendar.h"

namespace parshall {

/// Nothing changes from these on: 1582-10-15 in days, and 1900-01-01 in microseconds.
inline constexpr int64_t kFirstGregorianDay = -141'427;
inline constexpr int64_t kFirstZonedMicros = -25'567 * kMicrosPerDay;

int64_t RebasedDay(int64_t day);

/// Microseconds. The old classes also lack the offsets that zones had before 1900.
void RebaseInstants(std::span<int64_t> instants, const std::string& zone);

/// Takes a flat array of dates, or of instants that were written in `zone`.
ArrayPtr Rebased(const ArrayPtr& array, const std::string& zone);

}  // namespace parshall
