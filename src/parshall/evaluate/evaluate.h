#pragma once

// Every way to run a suite, on any executor. Not part of the API: the Python package calls it.

#include <optional>
#include <string>
#include <vector>

#include "parshall/base/export.h"
#include "parshall/monitor/state.h"
#include "parshall/run/job.h"
#include "parshall/split/split.h"

namespace parshall::internal {

/// What a run does beside judging its checks.
struct Extras {
  std::optional<StateOptions> state{};
  /// Whether the rows are split into parts that stay in memory, or on the cluster.
  bool splits = false;
  /// Where the parts are written, if they are to be files.
  std::optional<QuarantinePaths> paths{};
};

struct Evaluation {
  /// The parts have tables only for a split on this machine's threads.
  Parts parts;
  /// For a split on a cluster: the names of the failed and the warned rows' columns, and how many
  /// of the first of those the passed rows have.
  std::vector<std::string> marked_names{};
  int passed_columns = 0;
};

/// Without a `cluster`, the jobs run on this machine's threads.
PARSHALL_EXPORT Evaluation Evaluate(const Suite& suite, const Data& data, const RunOptions& options,
                                    const Extras& extras, const Executor* cluster = nullptr);

}  // namespace parshall::internal
