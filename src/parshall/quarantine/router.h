#pragma once

#include <functional>
#include <optional>

#include "parshall/check/plan/prepared_run.h"
#include "parshall/quarantine/row_marker.h"

namespace parshall {

/// Where the rows are read: on this machine's cores, or by another scheduler.
struct RoutingEngine {
  struct Pass {
    std::optional<ScanResult> scan;
    RowTally tally;
    /// How often the data was read.
    int64_t scans = 1;
  };

  Scanner scan;
  /// Routes every row, in place of all that were routed before, and does the scan too if one is
  /// requested. Unset where the rows are routed after the run, and by the caller.
  std::function<Pass(const ScanRequest* request, const Routing& routing)> route;
  /// Told of the report before the rows are routed in a scan of their own. False if they need not
  /// be.
  std::function<bool(const Report&)> wanted = [](const Report&) { return true; };
  /// Is offered the failing keys of the check at this position, in place of any offered before.
  /// True if it keeps them, and so needs none in the Routing.
  std::function<bool(size_t check, const FailingKeys&)> keeps = [](size_t, const FailingKeys&) {
    return false;
  };
};

struct Routed {
  Report report;
  /// Of the checks that judge rows and had no error.
  Routing routing;
  RowTally tally;
  /// The positions of those that had one.
  std::vector<size_t> unjudged;
  /// Why no row can be said to have passed, if that is so.
  std::string doubt;
  /// Whether unique or foreign_key had to see every row before any could be routed.
  bool keyed = false;
};

/// Runs the suite and routes the rows, in the same scan unless a verdict rests on later rows.
Routed RunAndRoute(const Suite& suite, const PreparedRun& run, const RunOptions& options,
                   const RoutingEngine& engine);

/// For the run that RunAndRoute is given.
PlanSettings SplitSettings(const RunOptions& options);

}  // namespace parshall
