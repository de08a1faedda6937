#pragma once

#include "parshall/expr/expr.h"
#include "parshall/expr/parse/syntax.h"

namespace parshall {

/// As a key a cell is its text. A call or a cast may hand its cells on, as floor does integers, and
/// yet it means their values. `value` is what `syntax` was bound to.
const Expr* MeantAsKey(ExprPool& pool, const Syntax& syntax, const Expr* value);

}  // namespace parshall
