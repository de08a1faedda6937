#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "parshall/base/number.h"
#include "parshall/check/order.h"
#include "parshall/expr/expr.h"

namespace parshall {

/// Cuts numbers or times into the numbered steps of a GapRule. A step starts at `min` or else at 0,
/// at midnight, on a Monday or in January.
class Steps {
 public:
  /// Throws for a rule that makes no sense.
  explicit Steps(const GapRule& rule);

  /// The number of each value's step, as a bigint.
  const Expr* Of(ExprPool& pool, const Expr* column) const;

  /// The steps of `min` and `max`.
  const std::optional<int64_t>& first() const { return first_; }
  const std::optional<int64_t>& last() const { return last_; }

  /// "2025-01-03 to 2025-01-04 (2 steps)".
  std::string Describe(int64_t first, int64_t last) const;
  /// Equal for equal rules, however they were written.
  std::vector<std::string> Key() const;

 private:
  enum class Unit : uint8_t { kNumber, kMicros, kMonths };

  void ReadStep(const GapRule& rule);
  /// A bound in the unit. As a `max`, a date is its last instant.
  std::optional<Int128> ReadBound(const Value& bound, const std::string& name) const;
  const Expr* InUnit(ExprPool& pool, const Expr* column) const;
  std::string StartOf(Int128 step) const;

  Unit unit_ = Unit::kNumber;
  /// Numbers are counted in units of this decimal place.
  int scale_ = 0;
  Int128 width_ = 1;
  /// Where step 0 starts, which is less than a step from 0.
  Int128 phase_ = 0;
  std::optional<int64_t> first_;
  std::optional<int64_t> last_;
  std::string zone_;
};

/// "1,234 steps".
std::string CountedSteps(Int128 steps);

}  // namespace parshall
