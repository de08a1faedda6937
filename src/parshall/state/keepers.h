#pragma once

// Not part of the API: the Python package hands a keeper to a run on Spark.

#include <memory>

#include "parshall/base/export.h"
#include "parshall/monitor/state.h"

namespace parshall {

class Keeper;

namespace internal {

/// For one run.
PARSHALL_EXPORT std::shared_ptr<Keeper> KeeperFor(const StateOptions& state);

std::shared_ptr<Keeper> KeeperOfFiles(const StateOptions& state);
std::shared_ptr<Keeper> KeeperOfPartition(const StateOptions& state);

}  // namespace internal
}  // namespace parshall
