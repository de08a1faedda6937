#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "parshall/base/export.h"
#include "parshall/check/runner.h"

namespace parshall {

/// A run's rows, unchanged and in order. Each is in exactly one of `passed` and `failed`.
struct Parts {
  Report report;
  /// The rows that broke no critical row check. Null if one of these checks had an error.
  std::shared_ptr<arrow::Table> passed;
  /// The failed and the warned rows have one more column, `_failed_checks`, with the checks' ids.
  std::shared_ptr<arrow::Table> failed;
  /// The passed rows that broke a warning, with that column too.
  std::shared_ptr<arrow::Table> warned;
  /// Why `passed` is null.
  std::string doubt;
};

/// Runs the suite, and splits the rows in memory. A stream is pulled once.
PARSHALL_EXPORT Parts Split(const Suite& suite, const Data& data, const RunOptions& options = {});

/// Paths or URIs. One that ends in .parquet, .csv, .tsv or .jsonl is a file; any other is a folder
/// of Parquet.
struct QuarantinePaths {
  /// Not written if the run's status is kFailed or kError.
  std::optional<std::string> passed{};
  std::optional<std::string> failed{};
  bool overwrite = false;
  /// Files that are never overwritten, besides the data and the references.
  std::vector<std::string> keep{};
};

/// Splits into files, in bounded memory. Each output appears whole or not at all.
PARSHALL_EXPORT Report Quarantine(const Suite& suite, const Data& data,
                                  const QuarantinePaths& paths, const RunOptions& options = {});

}  // namespace parshall
