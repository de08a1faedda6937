#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "parshall/source/source.h"

namespace parshall {

struct InputFile {
  std::string path;
  int64_t size = 0;
  /// The time in the file system's own ticks, which on an object store are seconds.
  int64_t modified = 0;
  /// Named outright, not found in a folder.
  bool named = false;
  /// The values of the key=value folders above it. With a table's schema they go by its columns'
  /// exact names, are text that Arrow casts, and may be for other columns in each file.
  std::vector<std::pair<std::string, std::optional<std::string>>> partition_values;
  /// For a file that never changes, any text that stands for its bytes. `modified` is then ignored.
  std::string version;
  /// The deleted rows' numbers in ascending order, counted from 0.
  std::vector<int64_t> deleted_rows;
};

/// Metadata of a field of a table's schema, at any depth. Where a file has ids too, they decide.
inline constexpr const char* kFieldId = "PARQUET:field_id";
/// Without ids, a field is found by this name, or failing that by its own.
inline constexpr const char* kStoredName = "parshall:stored_name";

/// The files of one dataset: those that paths stand for, or those of a table's snapshot. Only
/// Parquet files may have deleted rows or a schema.
class FileList {
 public:
  virtual ~FileList() = default;

  /// Each file once, in a fixed order. There may be none only if there is a schema.
  virtual std::vector<InputFile> Files(const Poll& poll, std::vector<std::string>* notes) const = 0;
  /// Null if the files' own columns make the schema.
  virtual std::shared_ptr<arrow::Schema> schema() const { return nullptr; }
  /// See Opener::paths.
  virtual std::vector<std::string> paths() const = 0;
  /// See Source::IsOutdated. With `may_be_pruned`, the run may have left out a file of this list.
  virtual bool IsOutdated(const std::string& /*name*/, const std::string& /*version*/,
                          bool /*may_be_pruned*/) const {
    return false;
  }
};

}  // namespace parshall
