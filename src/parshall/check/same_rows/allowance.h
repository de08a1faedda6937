#pragma once

#include <optional>
#include <string>
#include <utility>

#include "parshall/base/number.h"
#include "parshall/expr/expr.h"

namespace parshall {

/// How far two values may be apart. Reals count as the decimals that they print as, so 1.01 is
/// within 0.01 of 1.
class Allowance {
 public:
  /// Takes a number or a length of time. Throws for anything else.
  Allowance(const std::string& column, const std::string& amount);

  /// As AsMatchingKeys, in types that Admits takes. Throws if the amount does not suit them.
  std::pair<const Expr*, const Expr*> Match(ExprPool& pool, const Expr* column,
                                            ExprPool& other_pool, const Expr* other) const;
  /// Neither is null. A time is given in nanoseconds, or as text.
  bool Admits(const Scalar& a, const Scalar& b, const Type& type) const;

  /// Equal for equal amounts.
  std::string Key() const { return amount_.ToString() + (is_time_ ? " ns" : ""); }

 private:
  /// The value as a number, or as a text that may be one.
  Scalar AsNumber(const Scalar& value) const;

  ExactNumber amount_;
  double rough_amount_ = 0;
  bool is_time_ = false;
};

}  // namespace parshall
