#pragma once

#include <optional>
#include <string>

#include "parshall/expr/expr.h"

namespace parshall {

/// The expression in Spark SQL with ANSI on, over columns named c0, c1 and so on. Empty unless
/// Spark is sure to give the same values. Dates and times are given as bigints, as a Vector holds
/// them, so that the session's time zone plays no part.
std::optional<std::string> ToSparkSql(const Expr* expr);

}  // namespace parshall
