#pragma once

#include <memory>
#include <string>
#include <vector>

#include "parshall/source/partition_columns.h"
#include "parshall/source/remembered_file.h"
#include "parshall/source/shard.h"
#include "parshall/source/source.h"

namespace parshall {

struct FileRequest {
  ReadOptions options;
  Inspection inspection = Inspection::kFirstRows;
  /// Reads JSON through, for the fields that its first rows lack.
  bool all_fields = false;
  /// The files that it leaves out are not opened. If that is all of them, one is, for its columns.
  ChooseFiles choose;
  /// To add to the source's own.
  std::vector<std::string> notes;
  /// With one, a file that it knows is opened only for its rows.
  Memo memo;
};

/// Files of one format as one table. Columns are matched by name, and key=value folders add more.
std::shared_ptr<Source> OpenFiles(const std::vector<std::string>& paths, const Poll& poll,
                                  const FileRequest& request);

/// Whether it is what OpenFiles or OpenShard gave, whose Open also takes the two columns below.
bool IsFiles(const Source& source);
/// A JSON row's object as it is written, on one line. It is null unless HasRecords.
inline int RecordColumn(const Schema& schema) { return static_cast<int>(schema.size()); }
bool HasRecords(const Source& source);
/// A column as the file has it, before nulls, decimal commas and dates are respelled.
inline int WrittenColumn(const Schema& schema, int column) {
  return RecordColumn(schema) + 1 + column;
}

/// The columns whose numbers or dates are respelled in some file.
std::vector<int> RespelledColumns(const Source& files);

/// What OpenFiles gave, in parts that are each worth a task on a cluster.
std::vector<Shard> ShardsOf(const Source& files);
/// It has the dataset's schema and numbering, but only the shard's partitions can be opened.
std::shared_ptr<Source> OpenShard(const Shard& shard, const Schema& schema);

}  // namespace parshall
