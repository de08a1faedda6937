#pragma once

// Which checks a profile suggests.

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "parshall/monitor/profile.h"

namespace parshall {

/// How sure it is that the profiled data passes a check.
enum class Confidence : uint8_t {
  kCertain,
  /// A check guesses a text column's type from its first rows, and a profile from all.
  kLikely,
  /// Only a scan can tell.
  kPossible,
};

struct SuggestedCheck {
  std::string name;
  /// Keys, with their values in JSON.
  std::vector<std::pair<std::string, std::string>> settings;
  std::string remark{};
  Confidence confidence = Confidence::kCertain;
  /// Why it is written as a comment.
  std::string objection{};
};

struct Section {
  std::string heading;
  std::vector<SuggestedCheck> checks;
};

/// One section for the table, then one for each column that a check can name.
std::vector<Section> SuggestChecks(const Profile& profile, Timestamp now);

}  // namespace parshall
