#pragma once

#include <map>
#include <memory>
#include <vector>

#include "parshall/check/planner.h"
#include "parshall/check/runner.h"
#include "parshall/source/source.h"

namespace parshall {

/// A suite planned over an opened source. No row has been read yet.
struct PreparedRun {
  PreparedRun(const Suite& suite, std::shared_ptr<const Source> opened);

  std::shared_ptr<const Source> source;
  int64_t now;
  Planner planner;
  /// By position in the suite.
  std::map<size_t, PlannedCheck> scanned;
  std::vector<size_t> classic;
  /// Classic checks get each text column in a type that fits all its cells, which these find.
  std::map<int, size_t> census;

  /// Only its row count can show that a stream did not start again for a second classic check.
  bool needs_shared_scan() const {
    return !scanned.empty() || !census.empty() || classic.size() > 1;
  }
};

/// Refuses an empty suite first, as that is the cheaper mistake to find.
std::shared_ptr<Source> OpenFor(const Suite& suite, const Data& data, const RunOptions& options);

Report Run(const Suite& suite, std::shared_ptr<const Source> source, const RunOptions& options);

}  // namespace parshall
