#pragma once

#include "parshall/expr/expr.h"

namespace parshall {

/// Whether each time in a column, or in its text, has a zone or an offset. It is a literal unless
/// the column is text.
const Expr* IsZoned(ExprPool& pool, const Expr* column);

}  // namespace parshall
