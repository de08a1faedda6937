#pragma once

#include <map>
#include <string>

#include "parshall/base/export.h"
#include "parshall/check/catalogue.h"

namespace parshall {

/// How the data is held against another table. Names are those of the data.
struct RowComparison {
  /// A name in RunOptions::references.
  std::string ref;
  /// Pairs the rows. Without one, whole rows count as often as they occur.
  Columns key{};
  /// The columns to compare. By default they are all, and both tables must have them.
  Columns columns{};
  /// Columns of either table to leave out.
  Columns ignore{};
  /// How far a column's two values may be apart: a number, or a length of time such as "1s".
  std::map<std::string, std::string> within{};
  /// The other table's names for the columns that it names otherwise.
  std::map<std::string, std::string> renamed{};
  /// Selects the other table's rows, in place of the check's and the suite's `where`.
  std::string ref_where{};
};

PARSHALL_EXPORT CheckPtr SameRows(const RowComparison& comparison, CheckOptions options = {});

}  // namespace parshall
