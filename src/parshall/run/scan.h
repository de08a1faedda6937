#pragma once

#include "parshall/run/job.h"
#include "parshall/run/options.h"

namespace parshall {

/// Runs a task for each partition on this machine's cores, and gives the ledger's total.
Partial Scan(const ScanPlan& plan, const Source& source, const RunOptions& options,
             UnitTotals* units = nullptr);

/// Runs jobs with Scan. The options must outlive it.
Executor ThreadExecutor(const RunOptions& options);

}  // namespace parshall
