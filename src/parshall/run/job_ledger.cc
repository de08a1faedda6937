#include "parshall/run/job_ledger.h"

#include <algorithm>
#include <utility>

namespace parshall {

JobLedger::JobLedger(const ScanPlan& plan, UnitTotals* units, const std::vector<Unit>& cuts)
    : plan_(plan), units_(units) {
  if (units == nullptr) {
    for (const Unit& cut : cuts) assignments_.push_back({cut});
    cuts_used_ = std::ssize(cuts);
    open_.try_emplace(0, plan, cuts_used_);
    return;
  }
  const auto end_of = [](const Unit& unit) { return unit.first_partition + unit.partitions; };
  const std::vector<UnitTotals::Wanted>& wanted = units->wanted();
  size_t next = 0;
  for (const Unit& cut : cuts) {
    const size_t before = assignments_.size();
    for (; next < wanted.size() && wanted[next].unit.first_partition < end_of(cut); ++next) {
      const auto& [unit, measures] = wanted[next];
      const int64_t first = std::max(unit.first_partition, cut.first_partition);
      const int64_t end = std::min(end_of(unit), end_of(cut));
      assignments_.push_back({{first, end - first}, &measures, next});
      if (end < end_of(unit)) break;
    }
    if (assignments_.size() > before) ++cuts_used_;
  }
}

void JobLedger::Record(int64_t task, Partial partial) {
  const size_t wanted = assignments_.at(task).wanted;
  const auto peers = std::ranges::equal_range(assignments_, wanted, {}, &Assignment::wanted);
  if (units_ == nullptr || peers.size() > 1) {
    Open& open = open_.try_emplace(wanted, plan_, std::ssize(peers)).first->second;
    open.ledger.Record(task - (peers.begin() - assignments_.begin()), 0, std::move(partial));
    open.ledger.Settle();
    if (units_ == nullptr || --open.waiting > 0) return;
    partial = std::move(open.ledger).Finish();
    open_.erase(wanted);
  }
  ++delivered_;
  units_->Record(wanted, std::move(partial));
}

Partial JobLedger::Finish() && {
  if (units_ == nullptr) return std::move(open_.at(0).ledger).Finish();
  if (delivered_ != units_->wanted().size()) {
    throw Error(ErrorKind::kInternal, "the tasks did not report each unit once");
  }
  return units_->Finish();
}

}  // namespace parshall
