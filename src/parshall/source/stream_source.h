#pragma once

#include <arrow/type_fwd.h>

#include <functional>
#include <memory>
#include <mutex>

#include "parshall/source/source.h"

namespace parshall {

/// An Arrow stream as one partition. With `verify_restart`, see Data::FromDoubtfulStreams.
Data DataOfStreams(OpenStream open, bool verify_restart);

/// Starts a stream that has only these fields of its schema, which are in ascending order. With
/// none, its batches still count the rows.
using OpenColumns =
    std::function<std::shared_ptr<arrow::RecordBatchReader>(const std::vector<int>& fields)>;
/// A stream that is started only for a scan, and is told which columns the scan wants.
Data DataOfStreams(std::shared_ptr<arrow::Schema> schema, OpenColumns open);

/// Shares a sequence of record batches of any size among threads, in slices.
class SlicingReader final : public PartitionReader {
 public:
  /// Gives null at the end.
  using Pull = std::function<std::shared_ptr<arrow::RecordBatch>()>;

  SlicingReader(Pull pull, std::vector<int> columns)
      : pull_(std::move(pull)), columns_(std::move(columns)) {}

  std::optional<Batch> Next() override;

 private:
  std::mutex mutex_;
  Pull pull_;
  std::vector<int> columns_;
  std::shared_ptr<arrow::RecordBatch> current_;
  int64_t offset_ = 0;
  int64_t rows_ = 0;
};

}  // namespace parshall
