#pragma once

// Bounds and sets for the columns that have more digits than Limits and Value hold. Each gives
// null for any other column.

#include <vector>

#include "parshall/check/kinds/limits.h"
#include "parshall/expr/expr.h"

namespace parshall {

/// The test of bounds for timestamps in nanoseconds.
const Expr* PreciselyWithin(ExprPool& pool, const Expr* value, const Limits& limits);
/// The test of a set for nanoseconds, and for integers of 128 bits where a member has 39 digits.
const Expr* PreciselyAmong(ExprPool& pool, const Expr* value, const std::vector<Value>& members);

}  // namespace parshall
