#include "parshall/run/ledger.h"

#include "parshall/base/strings.h"

namespace parshall {

void Ledger::Record(int64_t partition, int64_t attempt, Partial partial) {
  if (partition < 0 || partition >= std::ssize(settled_)) {
    throw Error(ErrorKind::kInternal, "there is no partition " + std::to_string(partition));
  }
  const auto known = entries_.find(partition);
  if (settled_[partition] || (known != entries_.end() && known->second.attempt > attempt)) return;
  entries_.insert_or_assign(partition, Entry{attempt, std::move(partial)});
}

void Ledger::SettleFirst() {
  const auto first = entries_.begin();
  total_.Merge(first->second.partial);
  settled_[first->first] = true;
  entries_.erase(first);
  while (first_unsettled_ < std::ssize(settled_) && settled_[first_unsettled_]) ++first_unsettled_;
}

void Ledger::Settle() {
  constexpr size_t kMostWaiting = 128;
  while (entries_.size() > kMostWaiting || entries_.contains(first_unsettled_)) SettleFirst();
}

Partial Ledger::Finish() && {
  while (!entries_.empty()) SettleFirst();
  if (first_unsettled_ < std::ssize(settled_)) {
    throw Error(ErrorKind::kInternal,
                Concat("partition ", std::to_string(first_unsettled_), " was never reported"));
  }
  return std::move(total_);
}

}  // namespace parshall
