#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "parshall/quarantine/router.h"

namespace parshall {

/// Takes the rows of one pass.
class RowSink {
 public:
  virtual ~RowSink() = default;
  /// As a Tap: called on any thread, and what it returns in order.
  virtual std::function<void()> Take(const Batch& batch, const Marks& marks,
                                     const RowMarker& marker) = 0;
  /// Those of the source that Take needs.
  virtual std::vector<int> columns() const = 0;
};

/// The source for one scan, whose rows go to the sink and are added to the tally.
std::shared_ptr<const Source> FeedingSink(std::shared_ptr<const Source> source,
                                          const RowMarker& marker, RowSink& sink, RowTally* tally,
                                          int64_t first_partition = 0);

/// On this machine's cores. `start` gives the sink of each pass.
RoutingEngine LocalRoutingEngine(const Suite& suite, const PreparedRun& run,
                                 const RunOptions& options, std::function<RowSink&()> start);

}  // namespace parshall
