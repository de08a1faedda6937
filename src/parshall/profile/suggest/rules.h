#pragma once

// Which checks a profile suggests.

#include <string>
#include <vector>

#include "parshall/profile/suggest/column.h"

namespace parshall {

struct Section {
  std::string heading;
  std::vector<SuggestedCheck> checks;
};

/// One section for the table, then one for each column that a check can name.
std::vector<Section> SuggestChecks(const Profile& profile, Timestamp now);

}  // namespace parshall
