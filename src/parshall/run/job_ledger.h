#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "parshall/run/job.h"
#include "parshall/run/ledger.h"

namespace parshall {

/// Cuts a job into tasks, and makes its totals from one partial for each. Every executor uses it.
class JobLedger {
 public:
  struct Assignment {
    Unit unit;
    /// Null stands for all the measures.
    const std::vector<size_t>* measures = nullptr;
    /// The index of the wanted unit that this one lies in.
    size_t wanted = 0;
  };

  /// No task reaches beyond one of `cuts`, which cover the partitions in order.
  JobLedger(const ScanPlan& plan, UnitTotals* units, const std::vector<Unit>& cuts);

  const std::vector<Assignment>& assignments() const { return assignments_; }
  /// How many of the cuts have a task.
  int64_t cuts_used() const { return cuts_used_; }

  void Record(int64_t task, Partial partial);
  /// Throws if a task was never recorded.
  Partial Finish() &&;

 private:
  struct Open {
    Open(const ScanPlan& plan, int64_t tasks) : ledger(Partial(plan), tasks), waiting(tasks) {}

    Ledger<Partial> ledger;
    int64_t waiting;
  };

  const ScanPlan& plan_;
  UnitTotals* units_;
  std::vector<Assignment> assignments_;
  int64_t cuts_used_ = 0;
  size_t delivered_ = 0;
  /// The ledger of each wanted unit that is under way. A job that is not narrowed has one.
  std::map<size_t, Open> open_;
};

}  // namespace parshall
