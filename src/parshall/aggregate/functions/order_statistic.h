#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "parshall/expr/expr.h"

namespace parshall {

/// Whether it names median, percentile or mode, which need every value.
bool IsOrderStatistic(const std::string& name);

/// A call of one of them, with its arguments checked.
struct OrderStatistic {
  OrderStatistic(ExprPool& pool, const std::string& name, const Exprs& args);

  /// For a percentile it is a double.
  const Expr* value;
  /// Empty for the mode, which is the least of the most frequent values.
  std::optional<double> share;
  Type type;

  /// A percentile as a value of `type`.
  Scalar Result(double percentile) const;
};

/// Where a share of some values lies among them, as in Spark.
class PercentilePlace {
 public:
  PercentilePlace(double share, int64_t count)
      : position_(static_cast<double>(count - 1) * share) {}

  /// The ranks of its two neighbours, counted from 0. They may be equal.
  std::array<int64_t, 2> ranks() const;
  double Between(double lower, double upper) const;

 private:
  double position_;
};

}  // namespace parshall
