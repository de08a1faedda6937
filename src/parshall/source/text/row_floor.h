#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace parshall {

/// The fewest rows that are worth a batch of text. Each column costs each batch a fixed time, so
/// with blocks of one size the time would grow as the square of the width.
class RowFloor {
 public:
  explicit RowFloor(size_t columns) : rows_(std::min(static_cast<int64_t>(columns), kMostRows)) {}

  /// Whether to read more before cutting a text that holds so many rows.
  bool WantsMore(std::string_view text, int64_t rows) const {
    return rows < rows_ && text.size() < kMostBytes;
  }

  /// Whether to read more of a text in which a row takes at least a line.
  bool WantsMoreLines(std::string_view text, char newline) const {
    int64_t lines = 0;
    for (size_t at = 0; lines < rows_ && (at = text.find(newline, at)) != text.npos; ++at) ++lines;
    return WantsMore(text, lines);
  }

 private:
  static constexpr int64_t kMostRows = 256;
  static constexpr size_t kMostBytes = 12 << 20;

  int64_t rows_;
};

}  // namespace parshall
