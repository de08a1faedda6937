#pragma once

// Where the failing keys are too many to look up in memory, their rows are found by a join on disk.

#include <memory>
#include <vector>

#include "parshall/check/keys/failing.h"
#include "parshall/quarantine/row_marker.h"
#include "parshall/quarantine/row_set.h"
#include "parshall/run/options.h"
#include "parshall/source/source.h"

namespace parshall {

/// For each of the marker's tests, which are all of keys, the rows that have one of its `failing`
/// keys. It reads their columns once.
std::vector<std::shared_ptr<const RowSet>> RowsWithKeys(const Source& source,
                                                        const RowMarker& marker,
                                                        std::vector<FailingKeys> failing,
                                                        const RunOptions& options);

}  // namespace parshall
