#include "parshall/aggregate/functions/distinct_sketch.h"

#include <cmath>
#include <numbers>

#include "parshall/aggregate/functions/registry.h"
#include "parshall/base/strings.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/cells/cells.h"
#include "parshall/expr/nanoseconds.h"
#include "parshall/types/arrow_types.h"

namespace parshall {

/// Ertl's estimator ("New cardinality estimation algorithms for HyperLogLog sketches", 2017),
/// which needs no table of corrections. Its term for full registers matters only near 2^64 values.
int64_t EstimateDistinct(const DistinctState& sketch) {
  if (sketch.registers.empty()) return sketch.count;
  const auto size = static_cast<double>(sketch.registers.size());
  double total = 0;
  double empty = 0;
  for (const uint8_t rank : sketch.registers) {
    (rank == 0 ? empty : total) += std::ldexp(1.0, -rank);
  }
  double share = empty / size;
  double sigma = share;
  for (int power = 0; power < 64; ++power) {
    share *= share;
    sigma += std::ldexp(share, power);
  }
  const double estimate = size * size / (2 * std::numbers::ln2) / (total + size * sigma);
  return std::max<int64_t>(kMostExactDistinct + 1, std::llround(estimate));
}

AggregateCall BindDistinctSketch(ExprPool& pool, const std::string& name, const Exprs& args) {
  const Expr* value = DistinctValue(pool, args[0]);
  if (value->type.is_opaque()) {
    TypeError(Concat("type error: ", name, " does not take ", Described(value->type)));
  }
  if (value->type.layout() == Layout::kBits) value = Cast(pool, value, Kind::kInt);
  if (HasNanos(value)) value = InNanos(pool, value);
  int precision = kLeastPrecision;
  if (args.size() > 1) {
    const double error = ConstantNumber(args[1], "the relative error", 0.001, 1);
    while (1.04 / std::sqrt(1 << precision) > error) ++precision;
  }
  return WithLayout(value->type.layout(), [&]<class T>(T) {
    using Hashed = std::conditional_t<std::is_same_v<T, bool>, int64_t, T>;
    return MakeCall(Concat("distinct sketch (2^", std::to_string(precision), " registers)"),
                    DistinctSketch<Hashed>{precision}, {value}, Kind::kBigInt, EstimateDistinct);
  });
}

}  // namespace parshall
