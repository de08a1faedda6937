#pragma once

#include <string>

namespace parshall {

/// Throws unless all that is at a path or URI is what Parshall or Spark would have written there.
/// `folder` says whether a folder is to take its place.
void RequireReplaceable(const std::string& target, bool folder);

}  // namespace parshall
