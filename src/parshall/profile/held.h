#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "parshall/profile/text.h"

namespace parshall {

/// The values of small batches, as they came. A field's sketches take tens of kilobytes however
/// few its rows, which over thousands of columns is many times the data.
struct HeldValues {
  enum class Form : uint8_t { kCells, kStrings, kBinaries, kIntegers, kDecimals, kReals };

  Form form = Form::kCells;
  /// Numbers side by side, or for each text its size, its count and its bytes.
  std::string bytes;
  int64_t entries = 0;

  /// Holds a batch, and returns true, only if it is small.
  bool Hold(Form of, const DistinctTexts& texts);
  template <class T>
  bool Hold(Form of, std::span<const T> numbers) {
    if (std::ssize(numbers) > kSmallBatch) return false;
    form = of;
    bytes.append(reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes());
    entries += std::ssize(numbers);
    return true;
  }
  void Merge(const HeldValues& other);

  /// Whether sketches of them would by now be about as small.
  bool full() const { return entries >= 4 * kSmallBatch || bytes.size() >= 4 * kSmallBatchBytes; }

  /// The result refers to `bytes`.
  DistinctTexts Texts() const;
  template <class T>
  std::vector<T> Numbers() const {
    std::vector<T> numbers(bytes.size() / sizeof(T));
    if (!numbers.empty()) std::memcpy(numbers.data(), bytes.data(), numbers.size() * sizeof(T));
    return numbers;
  }

  static constexpr int64_t kSmallBatch = 2048;
  static constexpr size_t kSmallBatchBytes = 32 << 10;
};

}  // namespace parshall
