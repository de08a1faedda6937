#pragma once

// Keeps all that a run writes apart from all that it reads.

#include <string>
#include <vector>

#include "parshall/base/export.h"
#include "parshall/source/source.h"

namespace parshall::internal {

struct WrittenPath {
  std::string path;
  /// Whether it will be a folder of Parquet files.
  bool folder = false;
};

/// Throws if a target is or holds a file that `inputs` read, by any name, or if they would read it
/// in the next run. They are paths, URIs, folders, globs or -, and need not be readable. Nor may a
/// target be, hold or lie in another target or one of `kept`.
PARSHALL_EXPORT void RequireApart(const std::vector<WrittenPath>& targets,
                                  const std::vector<std::string>& inputs,
                                  const std::vector<std::string>& kept, const Poll& poll);

}  // namespace parshall::internal
