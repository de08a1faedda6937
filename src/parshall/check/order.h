#pragma once

// Checks of sequences. Their results do not depend on the order in which the rows arrive.

#include <string>

#include "parshall/base/export.h"
#include "parshall/base/value.h"
#include "parshall/check/catalogue.h"

namespace parshall {

struct GapRule {
  std::string column;
  /// A number, or a length of time such as "1d" or "1 month".
  std::string step;
  /// Values in the first and the last step. By default they are the data's own.
  Value min{};
  Value max{};
  /// The zone whose days and months count. By default, UTC.
  std::string timezone{};
};

struct RangeRule {
  std::string start;
  /// The end is not in the range. A null end is open.
  std::string end;
  /// Only ranges that are equal in these can overlap.
  Columns per{};
};

struct RisingRule {
  std::string column;
  Columns order_by;
  /// Rows that are equal in these form a sequence of their own.
  Columns per{};
  /// A value must be above the one before it.
  bool strict = false;
};

/// The value is the number of steps that hold no row.
PARSHALL_EXPORT CheckPtr NoGaps(const GapRule& rule, CheckOptions options = {});
PARSHALL_EXPORT CheckPtr NoOverlap(const RangeRule& rule, CheckOptions options = {});
PARSHALL_EXPORT CheckPtr Increasing(const RisingRule& rule, CheckOptions options = {});

}  // namespace parshall
