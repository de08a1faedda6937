#pragma once

#include <arrow/type_fwd.h>

#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "parshall/source/source.h"

namespace parshall {

struct StreamUse {
  /// The stream that is opened for its schema serves the first scan.
  bool keep_first = true;
  bool verify_restart = false;
};

/// An Arrow stream as one partition.
std::shared_ptr<Source> OpenStreams(const OpenStream& open, StreamUse use);

/// Shares a sequence of record batches of any size among threads, in slices.
class SlicingReader : public PartitionReader {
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
