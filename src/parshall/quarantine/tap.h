#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "parshall/quarantine/row_set.h"
#include "parshall/source/source.h"

namespace parshall {

/// Given a batch with its columns in their places, and its first row, on any thread. What it
/// returns is called in the order of the data, one call at a time.
using Tap = std::function<std::function<void()>(const Batch& batch, const RowPosition& first)>;

/// The same source for one scan, whose `columns` the tap sees on their way. The scan must start the
/// partitions in order, from `first_partition`.
std::shared_ptr<const Source> Tapped(std::shared_ptr<const Source> source, Tap tap,
                                     std::vector<int> columns, int64_t first_partition = 0);

}  // namespace parshall
