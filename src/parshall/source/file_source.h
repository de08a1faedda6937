#pragma once

#include <memory>
#include <string>
#include <vector>

#include "parshall/source/source.h"

namespace parshall {

/// Files of one format as one table. Columns are matched by name, and key=value folders add more.
std::shared_ptr<Source> OpenFiles(const std::vector<std::string>& paths, const Poll& poll,
                                  Inspection inspection);

}  // namespace parshall
