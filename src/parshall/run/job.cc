#include "parshall/run/job.h"

namespace parshall {

void ReferencePlan::Deliver(const Partial& scanned, Partial& totals) const {
  for (size_t i = 0; i < targets.size(); ++i) {
    Partial::Slot& target = totals.slots[targets[i]];
    if (!target.error) target.error = scanned.slots[i].error;
    if (!target.error) target.buffer->MergeFirst(*scanned.slots[i].buffer);
  }
}

const std::map<std::string, ReferencePlan>& JobPlan::references() const {
  static const std::map<std::string, ReferencePlan> kNone;
  return kNone;
}

}  // namespace parshall
