#pragma once

#include <string>
#include <vector>

#include "parshall/source/files/file_set.h"
#include "parshall/source/files/file_source.h"

namespace parshall {

/// Lists the files, looks into each, and finds the one schema that they have together.
FileSet SurveyFiles(const std::vector<std::string>& paths, const ReadOptions& options,
                    const OpenRequest& request);

}  // namespace parshall
