#pragma once

// SuggestSuite for any engine. Not part of the API.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "parshall/monitor/profile.h"

namespace parshall::internal {

/// Runs a suite, given as JSON, over the profiled rows. For each check it gives why it did not
/// pass, or no text if it did. It gives nothing if those rows cannot be read again.
using TrySuite = std::function<std::optional<std::vector<std::string>>(const std::string& json)>;

PARSHALL_EXPORT std::string SuggestSuite(const Profile& profile, Timestamp now,
                                         const TrySuite& try_suite);

}  // namespace parshall::internal
