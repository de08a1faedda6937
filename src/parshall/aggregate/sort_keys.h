#pragma once

#include <cstdint>
#include <vector>

#include "parshall/base/number.h"

namespace parshall {

/// For the thousands of keys that a sketch takes at a time.
void SortKeys(std::vector<int64_t>& keys);
void SortKeys(std::vector<Int128>& keys);

}  // namespace parshall
