#pragma once

#include "parshall/monitor/profile.h"
#include "parshall/profile/tally.h"

namespace parshall {

/// The most values that a column's `frequent` lists.
inline constexpr size_t kMostFrequent = 60;

/// Adds to `profile`, whose rows are set, a column and then the fields inside it.
void AddFigures(const Field& column, const FieldTally& tally, Profile& profile);

}  // namespace parshall
