#pragma once

#include "parshall/check/plan/planner.h"
#include "parshall/check/same_rows.h"

namespace parshall {

void PlanRule(const RowComparison& comparison, const RowCheck& check, Planner& planner,
              const CheckScope& scope, Variant* variant);

}  // namespace parshall
