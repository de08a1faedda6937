#pragma once

#include <optional>
#include <vector>

#include "parshall/base/number.h"
#include "parshall/expr/expr.h"

namespace parshall {

/// Whether numbers of any type lie between inclusive bounds, which NaN never does. Integers and
/// decimals are compared exactly; for floats and doubles the bounds are rounded to their type.
const Expr* NumberInRange(ExprPool& pool, const Expr* number, const std::optional<ExactNumber>& low,
                          const std::optional<ExactNumber>& high);

/// Whether values are among constants of their own layout, none of them null.
const Expr* InSet(ExprPool& pool, const Expr* value, const std::vector<Scalar>& members);

}  // namespace parshall
