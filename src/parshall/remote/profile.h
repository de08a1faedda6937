#pragma once

// A profile whose scan another scheduler runs, as check/remote.h has it for suites. Not part of the
// API.

#include "parshall/monitor/profile.h"
#include "parshall/remote/remote.h"

namespace parshall::internal {

PARSHALL_EXPORT Profile ProfileOnFiles(const Data& files, const RunRemotely& run,
                                       const RunOptions& options);
PARSHALL_EXPORT Profile ProfileOnFrame(const arrow::Schema& schema, const RunRemotely& run);

/// A worker's side, like a RemoteTask.
class PARSHALL_EXPORT ProfileTask {
 public:
  explicit ProfileTask(std::string_view plan);

  void AddShard(std::string_view shard);
  /// All the columns of some rows.
  void AddRows(const Arrays& columns, int64_t rows);
  std::string Take() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace parshall::internal
