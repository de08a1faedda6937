#pragma once

// How a column of any type meets a check's bounds and sets.

#include <vector>

#include "parshall/check/limits.h"
#include "parshall/expr/expr.h"

namespace parshall {

/// Text meets a numeric bound as any number, exactly, and a date bound as a date. If it is not
/// one, it is a misfit.
const Expr* WithinLimits(ExprPool& pool, const Expr* value, const Limits& limits);

/// Text equals a string as it is written, and a number by its value.
const Expr* AmongValues(ExprPool& pool, const Expr* value, const std::vector<Value>& members);

}  // namespace parshall
