#pragma once

// The ranges that nature sets. A column has one only if its name and its values both say so.

#include <optional>
#include <string>

#include "parshall/profile/suggest/column.h"

namespace parshall {

struct NaturalRange {
  int least;
  int most;
  /// What the column is taken for, where its name may not make that plain: "a bearing".
  std::string noun{};
  /// The name may also be that of a quantity without these bounds.
  bool is_doubtful = false;
};

/// Of a month, an hour or their like.
std::optional<NaturalRange> CalendarRange(const ColumnChecks& column);
/// Also of coordinates, bearings, shares, percentages and flags.
std::optional<NaturalRange> NaturalRangeOf(const ColumnChecks& column);

/// Whether its examples are times such as 1545, or dates such as 20240131.
bool SeemsClockNumber(const ColumnChecks& column);
bool SeemsDateNumber(const ColumnChecks& column);
bool IsYearNumber(const ColumnChecks& column);

}  // namespace parshall
