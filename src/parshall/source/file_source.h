#pragma once

#include <memory>
#include <string>
#include <vector>

#include "parshall/source/shard.h"
#include "parshall/source/source.h"

namespace parshall {

/// Files of one format as one table. Columns are matched by name, and key=value folders add more.
std::shared_ptr<Source> OpenFiles(const std::vector<std::string>& paths, const Poll& poll,
                                  Inspection inspection);

/// What OpenFiles gave, in parts that are each worth a task on a cluster.
std::vector<Shard> ShardsOf(const Source& files);
/// It has the dataset's schema and numbering, but only the shard's partitions can be opened.
std::shared_ptr<Source> OpenShard(const Shard& shard, const Schema& schema);

}  // namespace parshall
