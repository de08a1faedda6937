#pragma once

#include <utility>

#include "parshall/expr/expr.h"

namespace parshall {

/// Two columns, each of its own pool, as keys that are equal where their values are. The second is
/// of the other table.
std::pair<const Expr*, const Expr*> AsMatchingKeys(ExprPool& pool, const Expr* column,
                                                   ExprPool& other_pool, const Expr* other);

/// Whether equal values of the two types are packed alike.
bool PackAlike(const Type& a, const Type& b);
/// A float as the double that it prints as. Anything else stays as it is.
const Expr* AsPrinted(ExprPool& pool, const Expr* value);
/// A timestamp or a duration as a key of nanoseconds in 128 bits.
const Expr* AsWideNanos(ExprPool& pool, const Expr* side);

}  // namespace parshall
