#pragma once

#include <span>
#include <vector>

#include "parshall/check/keys/columns.h"

namespace parshall {

/// The compared values of a row as one binary, in which equal values have equal bytes. Both tables
/// are held whole, so it is tighter than a key, whose form is stored and cannot change.
class PackedValues {
 public:
  /// Each column is a key by itself.
  explicit PackedValues(std::vector<KeyColumns> columns) : columns_(std::move(columns)) {}

  const std::vector<KeyColumns>& columns() const { return columns_; }
  ArrayPtr Pack(Evaluator& evaluator, const Bits& rows) const;
  /// Each column's packed keys, which point into the rows.
  std::vector<Vector> Unpack(std::span<const Text> rows) const;

 private:
  std::vector<KeyColumns> columns_;
};

}  // namespace parshall
