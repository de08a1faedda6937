#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "parshall/base/export.h"
#include "parshall/check/check.h"

namespace parshall {

/// How far a column's distribution may be from that of a column in another table.
struct DriftRule {
  enum class Method : uint8_t {
    /// The Kolmogorov-Smirnov statistic, from 0 to 1. It is not for categories.
    kKs,
    /// The population stability index, from 0 up.
    kPsi,
    /// The Jensen-Shannon distance to base 2, from 0 to 1.
    kJs,
  };

  /// By default kKs, or kJs for categories.
  std::optional<Method> method{};
  double max = 0;
  /// The column's name there, if it differs.
  std::string ref_column{};
  /// Selects the rows there. By default the check's own `where` does, if its columns are there.
  std::string ref_where{};
};

/// `ref` names one of RunOptions::references or RunOptions::profiles.
PARSHALL_EXPORT CheckPtr Drift(const std::string& column, const std::string& ref,
                               const DriftRule& rule, CheckOptions options = {});

}  // namespace parshall
