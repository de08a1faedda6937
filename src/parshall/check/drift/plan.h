#pragma once

#include <set>
#include <string>

#include "parshall/base/export.h"
#include "parshall/check/drift.h"
#include "parshall/check/plan/planner.h"

namespace parshall {

struct DriftSpec {
  std::string column;
  std::string ref;
  /// Its `ref_column` is never empty.
  DriftRule rule;
};

void PlanDrift(const Check& check, const DriftSpec& spec, Planner& planner, const CheckScope& scope,
               Variant* variant);

/// The names of the refs that the suite's drift checks have.
std::set<std::string> RefsOfDrift(const Suite& suite);

namespace internal {
/// Adds to the options' profiles each file that a drift check names, and that holds one.
PARSHALL_EXPORT void FindSavedProfiles(const Suite& suite, RunOptions* options);
}  // namespace internal

}  // namespace parshall
