#pragma once

#include <string>
#include <vector>

#include "parshall/profile/placeholders.h"

namespace parshall {

struct NullValues {
  std::vector<std::string> texts;
  /// The columns of text that have them too.
  std::vector<std::string> text_columns;
};

/// Chooses the placeholders that stand for missing values, and changes the profile to count them
/// as nulls.
NullValues AdoptNullValues(ProfileWithPlaceholders& profile);

}  // namespace parshall
