#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "parshall/base/arrow_fwd.h"
#include "parshall/base/export.h"

namespace parshall {

/// Starts a stream from its first row, each time that it is called.
using OpenStream = std::function<std::shared_ptr<arrow::RecordBatchReader>()>;

class Opener;

/// Rows to check, or to make a Frame of. Nothing is opened until a run needs it.
class PARSHALL_EXPORT Data {
 public:
  /// Files, folders and globs, all of one format: Parquet, ORC, CSV, TSV, JSON or Arrow IPC.
  static Data FromFiles(std::vector<std::string> paths);
  /// Files with the keys of a suite's `source:` block, as JSON: for a reference, a profile or a
  /// frame. Data that is checked takes them from its suite.
  static Data FromFiles(std::vector<std::string> paths, std::string settings);
  static Data FromTable(std::shared_ptr<arrow::Table> table);
  /// A stream that can be read once. A second scan is an error.
  static Data FromStream(std::shared_ptr<arrow::RecordBatchReader> stream);
  /// A stream that can be started again for each scan.
  static Data FromStreams(OpenStream open);
  /// A stream whose `open` may only go on from where it was left. If a later scan begins or ends
  /// unlike the first, that is an error.
  static Data FromDoubtfulStreams(OpenStream open);

  /// Not part of the API.
  explicit Data(std::shared_ptr<const Opener> opener) : opener_(std::move(opener)) {}
  const Opener& opener() const { return *opener_; }

 private:
  std::shared_ptr<const Opener> opener_;
};

}  // namespace parshall
