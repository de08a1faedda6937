#pragma once

// What the driver and the workers send each other. Both are of one version of the library.

#include <optional>
#include <string>
#include <vector>

#include "parshall/run/job.h"

namespace parshall::internal {

struct JobMessage {
  JobPlan::Recipe plan;
  std::optional<std::string> sink;
};

struct UnitMessage {
  Unit unit;
  /// From Source::Save.
  std::string saved;
  /// Without them, all.
  std::optional<std::vector<size_t>> measures;
};

/// Of one complete attempt at a task.
struct OutcomeMessage {
  std::string partial;
  /// For the job's sink.
  std::string receipt;
};

}  // namespace parshall::internal
