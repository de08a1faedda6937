#pragma once

#include "parshall/run/options.h"
#include "parshall/run/partial.h"
#include "parshall/run/portion.h"
#include "parshall/source/source.h"

namespace parshall {

/// Runs a task for each partition on this machine's cores, and gives the ledger's total.
Partial Scan(const ScanPlan& plan, const Source& source, const RunOptions& options);

/// The same for some portions, each with a total of its own.
void ScanPortions(const ScanPlan& plan, const Source& source, const RunOptions& options,
                  const std::vector<Portion>& portions, const OnPortion& on_portion);

}  // namespace parshall
