#pragma once

#include <arrow/table.h>

#include <string>
#include <vector>

#include "parshall/parshall.h"

namespace parshall::testing {

/// The columns `id`, from 0 up, and `k`, which is `id % keys`.
Frame Range(const Session& session, int64_t rows, int64_t keys, int64_t partitions);

/// Each row as its values joined by spaces, sorted.
std::vector<std::string> SortedRows(const Frame& frame);

}  // namespace parshall::testing
