#pragma once

#include <arrow/type_fwd.h>

#include <memory>
#include <string>
#include <vector>

namespace parshall {

struct Int96Times {
  /// The names of a Parquet file's columns that are INT96 timestamps, or hold some.
  std::vector<std::string> columns;
  /// Whether it has some, and no other timestamps.
  bool alone = false;
};

/// What a source holds beyond its columns' values, which rows must keep when they are written back.
/// It is complete only for a source that was opened with OpenRequest::to_write_back.
struct StoredForm {
  /// Its arrays are made by a reader, so those of a column that cannot be read are not the data's.
  bool is_decoded = false;
  /// Source::Open takes the RecordColumn of extra_columns.h.
  bool has_records = false;
  /// With records: the columns that come from key=value folders, and so are in none.
  std::vector<int> folder_columns;
  /// What pandas needs to make its unnamed index again; null if there is none.
  std::shared_ptr<const arrow::KeyValueMetadata> metadata;
  Int96Times int96;
};

}  // namespace parshall
