#include "parshall/remote/portions.h"

#include <algorithm>

#include "parshall/run/portion_ledgers.h"
#include "parshall/source/files/file_source.h"

namespace parshall::internal {

RemotePortions::RemotePortions(const Source& files, const std::vector<Portion>& portions) {
  size_t index = 0;
  for (Shard shard : ShardsOf(files)) {
    const size_t before = shards_.size();
    for (const Shard::File& file : std::exchange(shard.files, {})) {
      shard.files = {file};
      shard.partitions = std::ssize(file.pieces);
      const auto has_ended = [&](const Portion& portion) {
        return portion.first_partition + portion.partitions <= shard.first_partition;
      };
      while (index < portions.size() && has_ended(portions[index])) ++index;
      if (index < portions.size() && portions[index].first_partition <= shard.first_partition) {
        shards_.push_back({shard, portions[index].measures});
        portions_.push_back(index);
      }
      shard.first_partition += shard.partitions;
    }
    if (shards_.size() > before) ++tasks_;
  }
}

void RemotePortions::Deliver(const ScanPlan& plan, const std::vector<std::string>& partials,
                             const OnPortion& on_portion) const {
  if (partials.size() != shards_.size()) {
    throw Error(ErrorKind::kInternal, "the workers did not report each shard once");
  }
  PortionLedgers ledgers(plan, on_portion);
  for (auto at = portions_.begin(); at != portions_.end(); ++at) {
    const auto own = std::ranges::equal_range(portions_, *at);
    ledgers.Record(*at, at - own.begin(), std::ssize(own),
                   Partial::Deserialize(plan, partials[at - portions_.begin()]));
  }
}

}  // namespace parshall::internal
