#pragma once

// The built-in checks. Each throws an Error for arguments that make no sense.

#include <string>
#include <vector>

#include "parshall/base/export.h"
#include "parshall/base/value.h"
#include "parshall/check/check.h"

namespace parshall {

/// At least one must be set: a number, a date, a timestamp, or the text of one.
struct Bounds {
  Value min{};
  Value max{};
  /// In place of min and max, where the bound itself is not allowed.
  Value above{};
  Value below{};
};

/// Top-level names or dotted paths. A row fails if any of them does.
using Columns = std::vector<std::string>;

PARSHALL_EXPORT CheckPtr NotNull(Columns columns, CheckOptions options = {});
PARSHALL_EXPORT CheckPtr Between(Columns columns, const Bounds& bounds, CheckOptions options = {});
PARSHALL_EXPORT CheckPtr InSet(Columns columns, const std::vector<Value>& values,
                               CheckOptions options = {});
PARSHALL_EXPORT CheckPtr Length(Columns columns, const Bounds& bounds, CheckOptions options = {});
PARSHALL_EXPORT CheckPtr Matches(Columns columns, const std::string& pattern,
                                 CheckOptions options = {});
PARSHALL_EXPORT CheckPtr StructNonEmpty(Columns columns, CheckOptions options = {});
PARSHALL_EXPORT CheckPtr Satisfies(const std::string& expr, CheckOptions options = {});

PARSHALL_EXPORT CheckPtr RowCount(const Bounds& bounds, CheckOptions options = {});
PARSHALL_EXPORT CheckPtr Completeness(const std::string& column, const Bounds& bounds,
                                      CheckOptions options = {});
PARSHALL_EXPORT CheckPtr Metric(const std::string& expr, const Bounds& bounds,
                                CheckOptions options = {});

}  // namespace parshall
