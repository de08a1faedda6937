#pragma once

// The row checks that judge a row by those before it, in an order of their own.

#include "parshall/check/order.h"
#include "parshall/check/plan/planner.h"

namespace parshall {

void PlanRule(const RisingRule& rule, const RowCheck& check, Planner& planner,
              const CheckScope& scope, Variant* variant);
void PlanRule(const RangeRule& rule, const RowCheck& check, Planner& planner,
              const CheckScope& scope, Variant* variant);

}  // namespace parshall
