#pragma once

#include <functional>
#include <vector>

#include "parshall/quarantine/row_marker.h"

namespace parshall {

/// Where the marked rows of one job go.
class RowWriter {
 public:
  virtual ~RowWriter() = default;
  /// As a Tap: called on any thread, and what it returns in order.
  virtual std::function<void()> Take(const Batch& batch, const Marks& marks,
                                     const RowMarker& marker) = 0;
  /// The source's columns that Take needs.
  virtual std::vector<int> columns() const = 0;
};

}  // namespace parshall
