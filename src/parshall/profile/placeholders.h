#pragma once

// What a suggestion needs to know beyond the public profile.

#include <map>
#include <string>

#include "parshall/monitor/profile.h"

namespace parshall {

/// How often a column has each placeholder, such as NA. Among over 1,000 distinct values the counts
/// are estimates, and a rare second placeholder may be missing.
using Placeholders = std::map<std::string, int64_t>;

struct ProfileWithPlaceholders : Profile {
  /// Of top-level columns, by their position in `columns`.
  std::map<size_t, Placeholders> placeholders;
};

}  // namespace parshall
