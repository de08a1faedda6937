#pragma once

#include "parshall/profile/suggest/column.h"

namespace parshall {

/// The bounds of a column of numbers. Those that nature sets are critical, and the rest warnings.
void SuggestRange(ColumnChecks& column);
/// The bounds of a column of dates or timestamps.
void SuggestDateRange(ColumnChecks& column);

}  // namespace parshall
