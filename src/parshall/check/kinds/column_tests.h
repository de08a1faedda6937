#pragma once

// How a column of any type meets a check's bounds, sets and types.

#include <vector>

#include "parshall/check/kinds/limits.h"
#include "parshall/expr/expr.h"

namespace parshall {

/// Text meets a numeric bound as any number, exactly, and a date bound as a date. If it is not
/// one, it is a parse error.
const Expr* WithinLimits(ExprPool& pool, const Expr* value, const Limits& limits);

/// Text equals a string as it is written, and a number by its value.
const Expr* AmongValues(ExprPool& pool, const Expr* value, std::vector<Value> members,
                        bool ignore_case);

/// Whether values can be read as a type; NULL for null. A date needs its year, month and day.
/// `format` is a pattern for dates, or empty.
const Expr* ReadsAs(ExprPool& pool, const Expr* value, const Type& type, const std::string& format);

}  // namespace parshall
