#include "parshall/monitor/state.h"

#include "parshall/check/keeper.h"
#include "parshall/state/folder.h"
#include "parshall/state/keepers.h"

namespace parshall {

std::shared_ptr<Keeper> internal::KeeperFor(const StateOptions& state) {
  if (state.partition) return KeeperOfPartition(state);
  if (state.scope == Scope::kAll && StateFolder(state.directory).Exists() &&
      !KeptPartitions(state.directory).empty()) {
    throw Error(ErrorKind::kSuite,
                "the state holds named partitions, and this data has no name; give it one, or "
                "give no data to judge only what is kept");
  }
  return KeeperOfFiles(state);
}

Report RunWithState(const Suite& suite, const Data& data, const StateOptions& state,
                    const RunOptions& options) {
  const std::shared_ptr<Keeper> keeper = internal::KeeperFor(state);
  const PlanSettings settings(options);
  const PreparedRun run(suite, keeper->Open(suite, data, settings), settings);
  return keeper->Run(suite, run, options, LocalEngine(run, options));
}

}  // namespace parshall
