#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "parshall/check/plan/open_source.h"
#include "parshall/check/plan/planner.h"
#include "parshall/check/runner.h"
#include "parshall/source/source.h"

namespace parshall {

/// A suite planned over an opened source. No row has been read yet.
struct PreparedRun {
  PreparedRun(const Suite& suite, std::shared_ptr<const Source> opened,
              const PlanSettings& settings);
  PreparedRun(const Suite& suite, const Data& data, const PlanSettings& settings,
              JsonFields fields = JsonFields::kNamed)
      : PreparedRun(suite, OpenFor(suite, data, settings, fields), settings) {}

  std::shared_ptr<const Source> source;
  int64_t now;
  Planner planner;
  /// By position in the suite.
  std::map<size_t, PlannedCheck> scanned;
  /// Counts the rows that the suite's `where` selects, if it has one.
  std::optional<PlannedCheck> selection;
  std::vector<size_t> classic;
  /// Classic checks get each text column in a type that fits all its cells, which these find.
  std::map<int, size_t> census;

  /// Only its row count can show that a stream did not start again for a second classic check.
  bool needs_shared_scan() const {
    return !scanned.empty() || !census.empty() || classic.size() > 1;
  }
};

void RequireChecks(const Suite& suite);

/// The suite's check at a position. After the last comes the count of the rows that `where`
/// selects.
const Check& CheckAt(const Suite& suite, size_t position);

struct ScanRequest {
  const ScanPlan& plan;
  /// For a second scan: the checks that it is for, as CheckAt numbers them, and their columns'
  /// types.
  std::map<size_t, Widenings> again;
  /// The plan's.
  const Planner* planner = nullptr;
};

struct ScanResult {
  Partial totals;
  int64_t scans = 1;
  /// Whether the references have been read and the keys counted.
  bool settled = false;
  /// Whether the totals' count of rows is known.
  bool is_counted = true;
  /// The measures' errors that even a run without samples may show.
  std::set<std::string> errors_without_cells{};
};

using Scanner = std::function<ScanResult(const ScanRequest&)>;

Report Run(const Suite& suite, const PreparedRun& run, const RunOptions& options,
           const Scanner& scan);
/// On this machine's cores.
Report Run(const Suite& suite, const PreparedRun& run, const RunOptions& options);

}  // namespace parshall
