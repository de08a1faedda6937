#pragma once

// From a partial's slots to kept columns, and back.

#include <cstdint>
#include <span>
#include <string_view>

#include "parshall/run/partial.h"
#include "parshall/state/format.h"
#include "parshall/state/keys.h"

namespace parshall {

/// A column of one row. It has no samples, and no value in its error, if the key is for that.
/// A buffer that cannot be saved becomes the slot's error.
KeptColumn SaveSlot(const MeasureKey& key, Partial::Slot& slot);

/// Where the rows that a kept buffer has as samples lie in this run.
struct SampleOrigin {
  /// Samples come in this order.
  int64_t rank = 0;
  /// What their places started with, and what they start with now.
  std::string_view old_label;
  std::string_view label;
};

/// One measure of one file or partition.
struct KeptCell {
  const KeptColumn* column = nullptr;
  int64_t row = 0;
  SampleOrigin where;
};

/// Merges the cells in order, up to the first error, which becomes the slot's.
void MergeCells(std::span<const KeptCell> cells, Partial::Slot& slot);

}  // namespace parshall
