#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace parshall {

class Partial;

/// Some of a plan's measures over neighbouring partitions, whose total is wanted by itself.
struct Portion {
  int64_t first_partition = 0;
  /// At least one.
  int64_t partitions = 0;
  /// In ascending order. The others stay at zero.
  std::vector<size_t> measures;
};

/// Gets each portion's index and total once, in any order, and never two at a time.
using OnPortion = std::function<void(size_t, Partial)>;

}  // namespace parshall
