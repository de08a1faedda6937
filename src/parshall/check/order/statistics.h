#pragma once

#include "parshall/aggregate/aggregator.h"
#include "parshall/aggregate/functions/order_statistic.h"
#include "parshall/check/plan/planner.h"

namespace parshall {

/// A median, a percentile or a mode whose values spill, and on a cluster are shuffled. The calls
/// over one value share a measure. `filter` may be null.
AggregateCall BindHeld(const OrderStatistic& statistic, const Expr* filter, const CheckScope& scope,
                       Planner& planner);

}  // namespace parshall
