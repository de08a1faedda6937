#pragma once

#include "parshall/check/order.h"
#include "parshall/check/plan/planner.h"

namespace parshall {

void PlanRule(const GapRule& rule, const Check& check, Planner& planner, const CheckScope& scope,
              Variant* variant);

}  // namespace parshall
