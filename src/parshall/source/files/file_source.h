#pragma once

#include <memory>
#include <string>
#include <vector>

#include "parshall/source/files/memo.h"
#include "parshall/source/files/partition_columns.h"
#include "parshall/source/files/shard.h"
#include "parshall/source/opener.h"
#include "parshall/source/source.h"
#include "parshall/source/text/sheet_choice.h"
#include "parshall/types/extra_columns.h"

namespace parshall {

/// Files of one format as one table. Columns are matched by name, and key=value folders add more.
/// `options` are what the JSON of `settings` says.
Data DataOfFiles(std::vector<std::string> paths, std::string settings = {},
                 ReadOptions options = {});

inline constexpr const char* kFilesKind = "files";
std::shared_ptr<Source> OpenFileUnit(std::string_view bytes, const Schema& schema);

/// Whether it is what OpenFiles or OpenShard gave, whose Open also takes the extra columns.
bool IsFiles(const Source& source);
/// Otherwise its RecordColumn is null.
bool HasRecords(const Source& source);
/// 1 if finding its schema took a pass over all the rows of some file, and otherwise 0.
int ScansToOpen(const Source& source);
/// How many OpenRequest::prune left out.
int64_t FilesLeftOut(const Source& source);

/// What OpenFiles gave, in parts that are each worth a task on a cluster.
std::vector<Shard> ShardsOf(const Source& files);
/// It has the dataset's schema and numbering, but only the shard's partitions can be opened.
std::shared_ptr<Source> OpenShard(const Shard& shard, const Schema& schema);

}  // namespace parshall
