#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "parshall/run/partial.h"

namespace parshall {

/// Keeps one partial for each partition, so that a partition that is computed twice counts once.
/// One thread uses it at a time.
class Ledger {
 public:
  Ledger(const ScanPlan& plan, int64_t partitions) : total_(plan), settled_(partitions) {}

  /// Takes a complete attempt. It replaces what is there, unless that is of a later attempt or
  /// settled.
  void Record(int64_t partition, int64_t attempt, Partial partial);

  /// Makes what is recorded final, and frees it by merging it into the total. It merges in
  /// partition order while it can, so that floats round the same from run to run.
  void Settle();

  /// Throws if a partition was never recorded.
  Partial Finish() &&;

 private:
  struct Entry {
    int64_t attempt;
    Partial partial;
  };

  void SettleFirst();

  Partial total_;
  std::vector<bool> settled_;
  int64_t first_unsettled_ = 0;
  std::map<int64_t, Entry> entries_;
};

}  // namespace parshall
