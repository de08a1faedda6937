#include "parshall/accumulate/deltas.h"

#include <algorithm>

#include "parshall/base/strings.h"
#include "parshall/base/user_code.h"

namespace parshall::internal {
namespace {

template <class Call>
auto Merging(const Tally& tally, Call call) {
  const TaskScope no_adds(0, nullptr);
  return InUserCode("in merging " + Quoted(tally.name()), call);
}

}  // namespace

Delta& Deltas::Of(Tally& tally) {
  for (const auto& [known, delta] : entries_) {
    if (known.get() == &tally) return *delta;
  }
  tally.RequireSession(session_);
  return *entries_.emplace_back(tally.shared_from_this(), tally.Zero()).second;
}

void Deltas::Merge(Deltas& other) {
  for (auto& entry : other.entries_) {
    const auto known =
        std::ranges::find(entries_, entry.first, [](auto& own) { return own.first; });
    if (known == entries_.end()) {
      entries_.push_back(std::move(entry));
    } else {
      Merging(*entry.first, [&] { entry.first->Merge(*known->second, *entry.second); });
    }
  }
  other.entries_.clear();
}

void Deltas::Publish(const std::function<void()>& effect) {
  if (entries_.empty()) return effect();
  // The task around it might be run again, and this action with it.
  entries_[0].first->RequireDriver("used by a query that is run");
  const auto lock = PublishLock();
  std::vector<std::function<void()>> changes;
  changes.reserve(entries_.size());
  for (const auto& entry : entries_) {
    changes.push_back(Merging(*entry.first, [&] { return entry.first->Prepare(*entry.second); }));
  }
  effect();
  for (const auto& change : changes) change();
}

}  // namespace parshall::internal
