#pragma once

// Named partitions. Their data may be gone, so what is not kept of one cannot be computed again.

#include <functional>

#include "parshall/check/plan/planner.h"
#include "parshall/monitor/state.h"
#include "parshall/run/reference_slots.h"
#include "parshall/state/format.h"
#include "parshall/state/store.h"

namespace parshall {

/// Calls `use` with each partition's block, in the order of their names.
void ForEachKept(const StateStore& store, const Poll& poll,
                 const std::function<void(const KeptBlock&)>& use);

/// `given` is the schema of the partition that has just been kept, or null. `measured` is what its
/// run has found in the references, which then need not be read again.
Report JudgeAll(const Suite& suite, const StateOptions& state, const PlanSettings& settings,
                const Schema* given, const ReferenceSlots& measured = {});

}  // namespace parshall
