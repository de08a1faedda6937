#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "parshall/base/export.h"
#include "parshall/check/suite.h"

namespace parshall::internal {

/// What a mark says of its row. One outside the suite's `where` is in no part.
enum class Placement : uint8_t { kClean, kWarned, kFailed, kOutside };

/// A worker's side of any RemoteJob. One thread uses it at a time. Not part of the API.
class PARSHALL_EXPORT Worker {
 public:
  Worker(Suite suite, std::string_view recipe);
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// A job with a sink takes one unit for each worker.
  void AddUnit(std::string_view unit);
  /// Reduces some rows, given as the job's columns.
  void AddRows(const Arrays& columns, int64_t rows);
  /// Merges what Take gave, in a job without a sink.
  void AddOutcome(std::string_view outcome);
  /// The outcome of all that has been added, after which the worker starts again.
  std::string Take();

  void AddReference(const std::string& table, const Arrays& columns, int64_t rows);
  /// Takes out the keys that have been added: see KeyBlocks.
  std::optional<std::pair<int, std::string>> NextKeyBlock();
  void AddKeyBlock(std::string_view block);
  /// Call it when all the blocks of the worker's buckets have been added.
  void CountKeys();

  /// The rest is for a job whose sink writes no files. A row's mark is a struct of its Placement
  /// and the ids that it broke.
  ///
  /// A unit's rows, unchanged, with their marks as a last column; null after the last.
  BatchPtr NextMarked();
  /// The schema of NextMarked's rows, without the marks.
  std::shared_ptr<arrow::Schema> unchanged() const;
  /// The marks of rows that the cluster holds, from their `mark_columns` in that order.
  ArrayPtr Mark(const Arrays& columns, int64_t rows) const;
  const std::vector<int>& mark_columns() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace parshall::internal
