#pragma once

#include "parshall/frame/plan.h"

namespace parshall {

struct Rewritten {
  Plan plan;
  internal::Tallies accumulators;
  bool calls_udfs = false;
};

/// Puts an Observe above each UDF that is seen to hold accumulators. In each attempt it opens their
/// deltas, which travel with the attempt and never as a column, so that a partition which adds
/// nothing still reports a zero. An accumulator that was not seen gets its delta at its first add.
Rewritten ObserveAccumulators(const Plan& plan);

}  // namespace parshall
