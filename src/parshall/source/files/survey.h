#pragma once

#include "parshall/source/files/file_set.h"

namespace parshall {

/// Lists the files, looks into each, and finds the one schema that they have together.
FileSet SurveyFiles(const FileList& list, const ReadOptions& options, const OpenRequest& request);

}  // namespace parshall
