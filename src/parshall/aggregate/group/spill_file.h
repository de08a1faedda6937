#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <string>

#include "parshall/base/arrow_fwd.h"

namespace parshall {

/// Batches on disk. The file loses its name as soon as it is open, so the system removes it however
/// the process ends.
class SpillFile {
 public:
  struct Extent {
    int64_t offset = 0;
    int64_t bytes = 0;
  };

  /// An empty `directory` means the system's for temporary files.
  explicit SpillFile(const std::string& directory);
  ~SpillFile();
  SpillFile(const SpillFile&) = delete;
  SpillFile& operator=(const SpillFile&) = delete;

  /// One thread at a time may write. Any number may read.
  Extent Write(const arrow::RecordBatch& batch);
  BatchPtr Read(const Extent& extent) const;

 private:
  [[noreturn]] void Fail(const std::string& what, int code) const;

  std::string directory_;
  int descriptor_ = -1;
  int64_t size_ = 0;
};

}  // namespace parshall
