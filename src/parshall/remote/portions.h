#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "parshall/run/portion.h"
#include "parshall/run/scan_plan.h"
#include "parshall/source/files/shard.h"
#include "parshall/source/source.h"

namespace parshall::internal {

/// What a worker makes one partial of.
struct RemoteShard {
  Shard shard;
  /// Without them, all.
  std::optional<std::vector<size_t>> measures;
};

/// Portions that are whole files, as shards that each lie within one file.
class RemotePortions {
 public:
  RemotePortions(const Source& files, const std::vector<Portion>& portions);

  const std::vector<RemoteShard>& shards() const { return shards_; }
  /// How many the shards are worth, as a small file does not repay a task of its own.
  int64_t tasks() const { return tasks_; }

  /// Takes one partial for each shard.
  void Deliver(const ScanPlan& plan, const std::vector<std::string>& partials,
               const OnPortion& on_portion) const;

 private:
  std::vector<RemoteShard> shards_;
  /// For each shard.
  std::vector<size_t> portions_;
  int64_t tasks_ = 0;
};

}  // namespace parshall::internal
