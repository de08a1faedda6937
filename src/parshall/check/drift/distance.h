#pragma once

#include "parshall/check/drift.h"
#include "parshall/check/drift/distribution.h"

namespace parshall {

struct DriftDistance {
  double value = 0;
  /// How far the value may be from the one that exact counts in the same bins would give.
  double error = 0;
};

/// The two have one type, and neither is empty.
DriftDistance DistanceBetween(const Distribution& here, const Distribution& ref,
                              DriftRule::Method method);

}  // namespace parshall
