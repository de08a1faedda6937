#pragma once

// A text file has no types, so a column has any that all its cells can be read as, at any depth.

#include <string>
#include <string_view>

#include "parshall/expr/binder.h"

namespace parshall {

/// The type that a more precise name is a kind of; empty for any other name.
std::string BroaderName(std::string_view name);

struct CellTypeTest {
  /// Why the first rows rule the type out, if they do.
  std::string mismatch;
  /// True in the rows that have a cell of another type. Null if there is nothing to count.
  const Expr* unfit = nullptr;
};

/// The type is written in lower case, without blanks.
CellTypeTest TestCellTypes(Binder& binder, const std::string& path, const std::string& type);

}  // namespace parshall
