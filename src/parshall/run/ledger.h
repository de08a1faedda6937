#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "parshall/base/error.h"
#include "parshall/run/partition_keyed.h"

namespace parshall {

/// Keeps one partial for each partition, so that a partition that is computed twice counts once.
/// A partial has `Merge(other)`. One thread uses a ledger at a time.
template <class T>
class Ledger {
 public:
  Ledger(T zero, int64_t partitions) : total_(std::move(zero)), settled_(partitions) {}

  /// Takes a complete attempt. It replaces what is there, unless that is of a later attempt or
  /// settled.
  void Record(int64_t partition, int64_t attempt, T partial) {
    if (partition < 0 || partition >= std::ssize(settled_)) {
      throw Error(ErrorKind::kInternal, "there is no partition " + std::to_string(partition));
    }
    const auto known = entries().find(partition);
    if (settled_[partition] || (known != entries().end() && known->second.attempt > attempt))
      return;
    entries().insert_or_assign(partition, Entry{attempt, std::make_shared<T>(std::move(partial))});
  }

  /// Makes what is recorded final, and frees it by merging it into the total. It merges in
  /// partition order while it can, so that floats round the same from run to run.
  void Settle() {
    constexpr size_t kMostWaiting = 128;
    while (entries().size() > kMostWaiting || entries().contains(first_unsettled_)) SettleFirst();
  }

  /// Throws if a partition was never recorded.
  T Finish() && {
    while (!entries().empty()) SettleFirst();
    if (first_unsettled_ < std::ssize(settled_)) {
      throw Error(ErrorKind::kInternal,
                  "partition " + std::to_string(first_unsettled_) + " was never reported");
    }
    return std::move(total_);
  }

 private:
  struct Entry {
    int64_t attempt;
    std::shared_ptr<T> partial;
  };

  /// Without the accumulator's lock, and past the task that this thread may be running.
  auto& entries() { return by_partition_.state_->values; }

  void SettleFirst() {
    const auto first = entries().begin();
    total_.Merge(*first->second.partial);
    settled_[first->first] = true;
    entries().erase(first);
    while (first_unsettled_ < std::ssize(settled_) && settled_[first_unsettled_])
      ++first_unsettled_;
  }

  T total_;
  std::vector<bool> settled_;
  int64_t first_unsettled_ = 0;
  PartitionKeyedAccumulator<Entry> by_partition_;
};

}  // namespace parshall
