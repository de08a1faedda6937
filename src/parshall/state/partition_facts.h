#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "parshall/state/format.h"

namespace parshall {

/// How a named partition came to be kept. These are columns of its block, beside the measures.
struct PartitionFacts {
  static PartitionFacts Of(const KeptBlock& block);
  /// The columns are written with this release's revision of the reading.
  std::vector<KeptColumn> ToColumns() const;

  bool is_of_this_revision = true;
  /// The run that kept it had no samples.
  bool is_without_cells = false;
  /// How many files the suite's `where` left out; empty if that was not recorded.
  std::optional<int64_t> files_left_out{};
};

}  // namespace parshall
