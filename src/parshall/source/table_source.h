#pragma once

#include <cstdint>
#include <memory>

#include "parshall/source/source.h"

namespace parshall {

/// Reads all of a source with no guessed column, and keeps it as partitions of nearly equal length.
/// What is in memory already is not copied. 0 partitions means one for each 262,144 rows.
std::shared_ptr<Source> LoadTable(const Source& source, int64_t partitions, const Poll& poll);

}  // namespace parshall
