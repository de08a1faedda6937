#pragma once

#include <memory>

#include "parshall/check/plan/prepared_run.h"
#include "parshall/monitor/state.h"

namespace parshall {

/// Keeps what one run measures, and spares it what earlier runs did. Its methods are called in the
/// order in which they stand.
class State {
 public:
  virtual ~State() = default;

  /// Called before the data is opened. The memo answers what is already known of its files.
  virtual Memo Prepare(const Suite& /*suite*/, const Data& /*data*/,
                       const PlanSettings& /*settings*/) {
    return {};
  }
  /// The executor for the run's jobs, which hands what is left of each to `next`. Both arguments
  /// must outlive the state.
  virtual Executor Around(const PreparedRun& run, const Executor& next) = 0;
  /// Stores what was measured, and gives the report as the state has it.
  virtual Report Finish(const PreparedRun& run, Report report) = 0;
};

/// Each file is kept by itself.
std::unique_ptr<State> StateOfFiles(const StateOptions& options);
/// The data's totals are kept under `options.partition`.
std::unique_ptr<State> StateOfPartition(const StateOptions& options);

}  // namespace parshall
