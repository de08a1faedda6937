#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "parshall/base/arrow_fwd.h"
#include "parshall/base/bits.h"

namespace parshall {

/// Takes the same rows of each column of a batch. Where few are left out, it copies the stretches
/// between them whole, which it finds once for all the columns.
class KeptRows {
 public:
  /// The bits must outlive it.
  explicit KeptRows(const Bits& rows);

  int64_t count() const { return count_; }
  ArrayPtr Of(const ArrayPtr& column) const;

 private:
  struct Stretch {
    int64_t first = 0;
    int64_t rows = 0;
  };
  using BufferPtr = std::shared_ptr<arrow::Buffer>;

  BufferPtr Bitmap(const arrow::ArrayData& column, int buffer) const;
  BufferPtr Values(const arrow::ArrayData& column, int64_t width) const;
  void AddText(const arrow::ArrayData& column, std::vector<BufferPtr>& buffers) const;

  const Bits& rows_;
  int64_t count_;
  /// Empty if they would be too short to pay.
  std::vector<Stretch> stretches_;
};

}  // namespace parshall
