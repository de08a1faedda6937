#pragma once

#include <memory>
#include <string>

#include "parshall/frame/aggregation.h"
#include "parshall/frame/steps/steps.h"

namespace parshall {

struct ObservationState {
  std::string name;
  /// The PublishLock guards the metrics.
  BatchPtr metrics;
};

/// `metrics` are computed from the aggregation's columns, and have the types of `fields`.
StepPtr ObserveStep(const Plan& input, std::shared_ptr<ObservationState> observation,
                    std::shared_ptr<const Aggregation> aggregation, Bound metrics,
                    const arrow::FieldVector& fields);

}  // namespace parshall
