#pragma once

// Timestamps as counts of a unit: since 1970, or since one another.

#include "parshall/expr/registry.h"

namespace parshall {

/// These take the arguments of timestampadd and timestampdiff, with the unit as a string constant.
const Expr* TimestampAdd(ExprPool& pool, const Exprs& args);
const Expr* TimestampDiff(ExprPool& pool, const Exprs& args);

void AddTimeUnits(FunctionRegistry& registry);

}  // namespace parshall
