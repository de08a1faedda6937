#pragma once

#include "parshall/monitor/profile.h"
#include "parshall/profile/buffer.h"

namespace parshall {

/// The most values that a column's `frequent` lists.
inline constexpr size_t kMostFrequent = 60;

/// Adds to `profile`, whose rows are set, a column and then the fields inside it.
void FinishColumn(const Field& column, const FieldBuffer& buffer, Profile& profile);

}  // namespace parshall
