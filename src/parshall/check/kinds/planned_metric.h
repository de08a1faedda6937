#pragma once

#include <cmath>
#include <map>
#include <string>

#include "parshall/check/kinds/builtin.h"
#include "parshall/check/plan/planner.h"

namespace parshall {

/// A check that plans its own measures, and whose value is the worse the higher it is.
class PlannedMetric : public BuiltinCheck<ObservableCheck>, SelfPlanned {
 public:
  using BuiltinCheck::BuiltinCheck;

  std::map<std::string, std::string> Aggregations() const final { return {}; }
  Verdict Judge(const std::map<std::string, Value>& /*values*/) const final {
    TypeError(name() + " is judged only by a run");
  }

  const SelfPlanned* self_planned() const final { return this; }
  bool NeedsValue() const final { return true; }
  double Badness(const Value& value) const final { return ToDouble(value).value_or(HUGE_VAL); }
};

}  // namespace parshall
