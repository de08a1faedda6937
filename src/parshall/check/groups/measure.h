#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "parshall/aggregate/group/key_store.h"
#include "parshall/aggregate/group/table.h"
#include "parshall/check/groups/store.h"
#include "parshall/check/keys/columns.h"

namespace parshall {

/// Some measures for each group, as one measure of a scan. Groups go to disk past the limit.
Measure MeasureGroups(const KeyColumns& by, std::vector<Measure> measures,
                      const std::shared_ptr<KeyMemory>& memory);

GroupStore& GroupsOf(Buffers& buffer);

/// Visits that measure's groups, some at a time and each once. The table has a buffer for each of
/// the measures, in their order.
void VisitGroups(Buffers& buffer, const std::function<void(GroupTable&)>& visit);

}  // namespace parshall
