#pragma once

#include <optional>
#include <set>
#include <string>

#include "parshall/expr/expr.h"

namespace parshall {

/// Writes expressions in Spark SQL, over columns named c0, c1 and so on. Dates and times are given
/// as bigints, as a Vector holds them, so that the session's time zone plays no part.
class SparkSql {
 public:
  /// Empty unless each node is one of SparkCases.
  std::optional<std::string> Of(const Expr* expr) { return Write(expr, 0); }
  /// Whether this is one of SparkCases, which is then noted as used.
  bool Use(const std::string& operation, const Type& type);

  const std::set<std::string>& cases() const { return cases_; }
  /// Conditions on a row. Where one is true, Spark's values may not be the library's.
  const std::set<std::string>& exceptions() const { return exceptions_; }

 private:
  std::optional<std::string> Write(const Expr* expr, int depth);

  std::set<std::string> cases_;
  std::set<std::string> exceptions_;
};

}  // namespace parshall
