#pragma once

#include <string>
#include <vector>

#include "parshall/aggregate/aggregator.h"
#include "parshall/aggregate/functions/moments.h"

namespace parshall {

std::vector<std::string> AggregateNames();

/// Checks and coerces the arguments of a built-in aggregate. `filter` may be null.
AggregateCall BindAggregate(ExprPool& pool, const std::string& name, const Exprs& args,
                            const Expr* filter, bool grouped);

/// The number in an argument that has to be a constant from `least` to `most`.
double ConstantNumber(const Expr* value, const std::string& what, double least, double most);

// One for each file beside this one.
AggregateCall BindCount(ExprPool& pool, const std::string& name, const Exprs& args);
AggregateCall BindExtreme(ExprPool& pool, const std::string& name, const Exprs& args);
AggregateCall BindSummary(ExprPool& pool, const std::string& name, const Exprs& args);
AggregateCall BindGroupedSummary(ExprPool& pool, const std::string& name, const Exprs& args);
AggregateCall BindCorrelation(ExprPool& pool, const std::string& name, const Exprs& args);
AggregateCall BindShape(ExprPool& pool, const std::string& name, const Exprs& args);
AggregateCall BindOrderStatistic(ExprPool& pool, const std::string& name, const Exprs& args);
AggregateCall BindDistinctSketch(ExprPool& pool, const std::string& name, const Exprs& args);
AggregateCall BindQuantileSketch(ExprPool& pool, const std::string& name, const Exprs& args);

// The saved buffers of each Statistic, from totals that were computed elsewhere.
ArrayPtr CountBuffer(int64_t count);
ArrayPtr ExtremesBuffer(const Type& type, const Scalar& least, const Scalar& most);
ArrayPtr SummaryBuffer(const Moments& moments, double real_total, Int128 exact_total);

}  // namespace parshall
