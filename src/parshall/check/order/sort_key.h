#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "parshall/expr/expr.h"

namespace parshall {

/// Some columns as one field of a SortRow, which sorts as Spark sorts them, and is null if any is.
class SortKey {
 public:
  /// Throws for a column that has no order.
  SortKey(ExprPool& pool, const Exprs& columns);

  /// The field as a bigint, or null if it does not fit one.
  const Expr* word() const { return word_; }
  /// The field as a binary. For one that fits a bigint, that is its SortableBytes.
  const Expr* bytes() const { return bytes_; }

  /// Each column's value in the binary field. A time that has nanoseconds gives those.
  std::vector<Scalar> Values(std::string_view bytes) const;
  /// "day = 2024-05-01, line = 3". Without names it has only the values.
  std::string Describe(std::string_view bytes, const std::vector<std::string>& names = {}) const;

 private:
  Exprs columns_;
  const Expr* word_ = nullptr;
  const Expr* bytes_ = nullptr;
};

}  // namespace parshall
