#pragma once

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/type.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "parshall/types/arrow_vector.h"

namespace parshall {

/// Collects one column's cells of one block. Rows that are never set are null.
class TextColumn {
 public:
  /// Rows come in order. Setting the last one again replaces it.
  void Set(int64_t row, std::string_view cell) {
    EndAt(row);
    bytes_ += cell;
    offsets_.push_back(static_cast<int32_t>(bytes_.size()));
    validity_[row / 8] |= 1 << (row % 8);
  }

  void SetNull(int64_t row) {
    EndAt(row);
    validity_[row / 8] &= ~(1 << (row % 8));
  }

  ArrayPtr Finish(int64_t rows) {
    EndAt(rows);
    return arrow::ArrayData::Make(arrow::utf8(), rows,
                                  {arrow::Buffer::FromVector(std::move(validity_)),
                                   arrow::Buffer::FromVector(std::move(offsets_)),
                                   arrow::Buffer::FromString(std::move(bytes_))});
  }

 private:
  void EndAt(int64_t rows) {
    if (std::ssize(offsets_) != rows + 1) {
      offsets_.resize(rows + 1, offsets_.back());
      bytes_.resize(offsets_.back());
    }
    if (std::ssize(validity_) <= rows / 8) validity_.resize(rows / 8 + 64);
  }

  std::string bytes_;
  std::vector<int32_t> offsets_ = {0};
  std::vector<uint8_t> validity_;
};

}  // namespace parshall
