#pragma once

// Where kept state joins a run, whichever scheduler does its scans.

#include <functional>
#include <optional>
#include <vector>

#include "parshall/check/plan/prepared_run.h"
#include "parshall/run/portion.h"

namespace parshall {

struct Engine {
  Scanner scan;
  /// Null unless the data's partitions can be read one by one. If it has also read the references
  /// and counted the keys, it returns what that adds to the portions' totals.
  std::function<std::optional<Partial>(const ScanRequest&, const std::vector<Portion>&,
                                       const OnPortion&)>
      scan_portions;
  /// Its samples and errors name a file by its absolute path.
  bool has_absolute_paths = false;
};

/// This machine's cores.
Engine LocalEngine(const PreparedRun& run, const RunOptions& options);

/// Keeps what one run measures, and spares it what earlier ones did.
class Keeper {
 public:
  virtual ~Keeper() = default;

  /// In place of OpenFor.
  virtual std::shared_ptr<Source> Open(const Suite& suite, const Data& data,
                                       const PlanSettings& settings) = 0;
  /// In place of Run.
  virtual Report Run(const Suite& suite, const PreparedRun& run, const RunOptions& options,
                     const Engine& engine) = 0;
};

}  // namespace parshall
