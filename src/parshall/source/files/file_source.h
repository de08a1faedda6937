#pragma once

#include <memory>
#include <string>
#include <vector>

#include "parshall/source/files/memo.h"
#include "parshall/source/files/partition_columns.h"
#include "parshall/source/files/shard.h"
#include "parshall/source/source.h"
#include "parshall/source/text/sheet_choice.h"
#include "parshall/types/extra_columns.h"

namespace parshall {

/// What Data::FromFiles was given.
struct Files {
  std::vector<std::string> paths;
  /// As JSON, or empty, and as they were read.
  std::string settings;
  ReadOptions options;
};

struct FileRequest {
  ReadOptions options;
  Inspection inspection = Inspection::kFirstRows;
  /// Reads JSON through, for the fields that its first rows lack.
  bool all_fields = false;
  /// The files that it leaves out are not opened. If that is all of them, one is, for its columns.
  ChooseFiles choose;
  /// With one, a file that it knows is opened only for its rows.
  Memo memo;
  /// Chooses among the sheets of a workbook.
  HasNamedColumns has_named_columns;
};

/// Files of one format as one table. Columns are matched by name, and key=value folders add more.
std::shared_ptr<Source> OpenFiles(const std::vector<std::string>& paths, const Poll& poll,
                                  const FileRequest& request);

/// Whether it is what OpenFiles or OpenShard gave, whose Open also takes the extra columns.
bool IsFiles(const Source& source);
/// Otherwise its RecordColumn is null.
bool HasRecords(const Source& source);
/// Why its one file may have no header, which only a suite that names its columns can rule out.
std::string HeaderDoubt(const Source& source);
/// Throws that doubt, where there is no suite.
std::shared_ptr<Source> WithSureHeader(std::shared_ptr<Source> source);
/// 1 if finding its schema took a pass over all the rows of some file, and otherwise 0.
int ScansToOpen(const Source& source);
/// How many FileRequest::choose left out.
int64_t FilesLeftOut(const Source& source);

/// What OpenFiles gave, in parts that are each worth a task on a cluster.
std::vector<Shard> ShardsOf(const Source& files);
/// It has the dataset's schema and numbering, but only the shard's partitions can be opened.
std::shared_ptr<Source> OpenShard(const Shard& shard, const Schema& schema);

}  // namespace parshall
