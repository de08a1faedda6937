#pragma once

// The parts of remote.h's runs, for a caller that does more than check.

#include "parshall/check/plan/prepared_run.h"
#include "parshall/remote/remote.h"

namespace parshall::internal {

/// A frame that lies elsewhere. It has a schema, and cannot be read.
std::shared_ptr<Source> FrameSource(const Suite& suite, const arrow::Schema& schema);

Scanner FileScanner(const PreparedRun& prepared, RunRemotely run);
Scanner FrameScanner(const PreparedRun& prepared, RunRemotely run);

}  // namespace parshall::internal
