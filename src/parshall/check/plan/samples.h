#pragma once

#include <cstdint>
#include <string>

#include "parshall/expr/evaluator.h"

namespace parshall {

/// The values for which a predicate is not true in a row of the evaluator's batch. Of an array, it
/// is the first element that fails, as in "items[2].price = -1".
std::string ShowFailure(Evaluator& evaluator, const Expr* predicate, int64_t row);

}  // namespace parshall
