#pragma once

#include <optional>
#include <string>
#include <vector>

#include "parshall/check/keys/columns.h"
#include "parshall/check/same_rows.h"
#include "parshall/check/same_rows/allowance.h"
#include "parshall/expr/binder.h"

namespace parshall {

/// One column of both tables, in forms that are packed alike where their values are equal.
struct ColumnPair {
  std::string name;
  const Expr* here;
  const Expr* in_ref;
  std::optional<Allowance> allowance{};
};

struct ColumnPairs {
  /// Those of `by` come first. Without a key, they are all the columns.
  std::vector<ColumnPair> key;
  std::vector<ColumnPair> values;
};

/// A struct is compared field by field. `by` has been bound over the data.
ColumnPairs PairColumns(const RowComparison& comparison, const KeyColumns& by, Binder& here,
                        Binder& in_ref);

}  // namespace parshall
