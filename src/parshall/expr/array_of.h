#pragma once

#include "parshall/expr/evaluator.h"
#include "parshall/types/to_arrow.h"

namespace parshall {

/// A column or a field keeps the type that it is stored as, and anything computed has TypeToArrow.
ArrowTypePtr ArrowTypeOf(const Expr* expr);
/// An expression's values in the evaluator's batch, with null for a fault.
ArrayPtr ArrayOf(Evaluator& evaluator, const Expr* expr);

}  // namespace parshall
