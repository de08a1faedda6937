#pragma once

#include <cstdint>
#include <optional>

/// An aggregator. Parshall supplies the loops, the grouping, and the saving of buffers.
struct Mean {
  struct Buffer {
    double sum = 0;
    int64_t count = 0;
  };

  /// Nulls are skipped. A std::optional<double> would see them.
  static void Reduce(Buffer& buffer, double value) {
    buffer.sum += value;
    ++buffer.count;
  }

  static void Merge(Buffer& buffer, const Buffer& other) {
    buffer.sum += other.sum;
    buffer.count += other.count;
  }

  static std::optional<double> Finish(const Buffer& buffer) {
    if (buffer.count == 0) return std::nullopt;
    return buffer.sum / static_cast<double>(buffer.count);
  }
};
