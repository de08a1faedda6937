#pragma once

// A column takes room in every row, so JSON whose rows each bring a new key would take the square
// of their number.

#include <cstdint>
#include <string>

namespace parshall {

/// How many rows of so many columns may be made of a batch of JSON.
int64_t MostJsonRows(int64_t bytes, int64_t columns);
std::string WhyTooSparse(int64_t columns);

}  // namespace parshall
