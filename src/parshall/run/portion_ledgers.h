#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "parshall/run/ledger.h"
#include "parshall/run/partial.h"
#include "parshall/run/portion.h"

namespace parshall {

/// A ledger for each portion that is under way. It hands on a portion's total when it is complete.
class PortionLedgers {
 public:
  PortionLedgers(const ScanPlan& plan, const OnPortion& on_portion)
      : plan_(plan), on_portion_(on_portion) {}

  /// Once for each of the portion's `pieces`.
  void Record(size_t portion, int64_t piece, int64_t pieces, Partial partial) {
    if (pieces == 1) return on_portion_(portion, std::move(partial));
    auto open = open_.find(portion);
    if (open == open_.end()) open = open_.try_emplace(portion, plan_, pieces).first;
    Ledger<Partial>& ledger = open->second.ledger;
    ledger.Record(piece, 0, std::move(partial));
    ledger.Settle();
    if (--open->second.waiting > 0) return;
    Partial total = std::move(ledger).Finish();
    open_.erase(open);
    on_portion_(portion, std::move(total));
  }

 private:
  struct Open {
    Open(const ScanPlan& plan, int64_t pieces) : ledger(Partial(plan), pieces), waiting(pieces) {}

    Ledger<Partial> ledger;
    int64_t waiting;
  };

  const ScanPlan& plan_;
  const OnPortion& on_portion_;
  std::map<size_t, Open> open_;
};

}  // namespace parshall
