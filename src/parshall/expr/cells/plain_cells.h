#pragma once

// Cells where a function needs plain values.

#include "parshall/expr/expr.h"

namespace parshall {

/// JSON of several shapes as plain values, with a fault for each array and object. Anything else
/// stays as it is.
const Expr* AsPlainCells(ExprPool& pool, const Expr* value);

/// Whether all are cells of codes that look like numbers, which are equal only as they are written.
bool AreCodes(const Exprs& values);

}  // namespace parshall
