#pragma once

#include "parshall/expr/expr.h"

namespace parshall {

/// An array, a map, a struct or JSON text, as JSON with one spelling for each value. It is how two
/// nested columns meet if their types differ. `other`, the other side's type, says what JSON's
/// strings mean. Members are sorted, and a null one is left out unless it is a map's.
const Expr* AsNestedText(ExprPool& pool, const Expr* column, const Type& other);

}  // namespace parshall
