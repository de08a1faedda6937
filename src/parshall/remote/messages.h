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
  /// The unit as Source::Save gave it.
  std::string saved;
  /// The measures to compute; all, if this is unset.
  std::optional<std::vector<size_t>> measures;
};

/// The result of one complete attempt at a task.
struct OutcomeMessage {
  std::string partial;
  /// What the worker's sink tells the job's.
  std::string receipt;
};

}  // namespace parshall::internal
