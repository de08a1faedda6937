#pragma once

#include <map>
#include <string>

#include "parshall/aggregate/aggregator.h"
#include "parshall/aggregate/udaf.h"
#include "parshall/expr/binder.h"

namespace parshall {

/// Users' aggregators, by lower-case name.
using Udafs = std::map<std::string, Udaf>;

/// The names of the built-in aggregates and of these.
std::vector<std::string> AggregateNames(const Udafs& udafs);

/// Binds a call of a user's aggregator if one has the name, else of a built-in.
AggregateCall BindAggregate(ExprPool& pool, const AggregateUse& use, const Udafs& udafs,
                            bool grouped);

/// The arguments of a user's function, as the types that it declares, if it declares any.
Exprs FitArguments(ExprPool& pool, const AggregateUse& use,
                   const std::optional<std::vector<ArrowTypePtr>>& parameters);

/// A function's name without the "#7" that keeps apart those that were never registered.
std::string ShownName(const std::string& name);

}  // namespace parshall
