#pragma once

// A measure of another table reaches a job's totals through a slot of its own, which no row of the
// data touches. Nothing is kept of it in a state, as the other table may change between runs.

#include <cstddef>
#include <map>
#include <optional>
#include <string>

#include "parshall/run/job.h"

namespace parshall {

/// Adds `measure` to the scan of `table`, and gives the slot that receives it. `add` puts a
/// measure into the job's plan.
size_t AddOfReference(ReferencePlan& reference, const std::string& table, Measure measure,
                      const std::function<size_t(Measure)>& add);

bool IsOfReference(const Measure& measure);

/// The buffer that the other table's measure made. Throws that measure's error.
Buffers& ReferenceBufferOf(const Partial& totals, size_t slot);

/// Carries the slots of one plan over to another that measures the same.
class ReferenceSlots {
 public:
  void Save(const ScanPlan& plan, const Partial& totals);
  /// Returns false, having done nothing, if the plan has a slot that was not saved.
  bool Load(const ScanPlan& plan, Partial& totals) const;

 private:
  struct Saved {
    ArrayPtr buffer;
    std::optional<DataError> error;
  };
  std::map<std::string, Saved> slots_;
};

}  // namespace parshall
