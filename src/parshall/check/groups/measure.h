#pragma once

#include <memory>
#include <vector>

#include "parshall/aggregate/group/key_store.h"
#include "parshall/check/groups/store.h"
#include "parshall/check/keys/columns.h"

namespace parshall {

/// Some measures for each group, as one measure of a scan. Groups go to disk past the limit.
/// A fault in the key is an error, except in a row that the check's `where` leaves out.
Measure MeasureGroups(const KeyColumns& by, std::vector<Measure> measures,
                      const std::shared_ptr<KeyMemory>& memory, const Expr* where = nullptr);

/// A grouped measure's groups. Their tables have a buffer for each of the measures, in their order.
GroupStore& GroupsOf(Buffers& buffer);

}  // namespace parshall
