#pragma once

// The one mechanism behind every accumulator and observation. An attempt at a partition adds to a
// delta of its own; the ledger keeps the deltas of one complete attempt for each partition; and an
// action that succeeds publishes their total. Not part of the API.

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "parshall/base/export.h"
#include "parshall/base/running_task.h"

namespace parshall::internal {

class PARSHALL_EXPORT Delta {
 public:
  virtual ~Delta();

  /// False in an action's total if a limit or a reader stopped before the UDF's last row.
  bool is_whole = true;
};

class PARSHALL_EXPORT Tally : public std::enable_shared_from_this<Tally> {
 public:
  /// With a `session` of 0, any session may use it.
  Tally(std::string name, uint64_t session);
  virtual ~Tally();

  const std::string& name() const { return name_; }

  virtual std::unique_ptr<Delta> Zero() const = 0;
  /// `other` is not used again.
  virtual void Merge(Delta& delta, Delta& other) const = 0;
  /// Works out what an action's total makes of the value, and changes nothing. The function that
  /// it returns does that, and must not fail. Both are called with the PublishLock held.
  virtual std::function<void()> Prepare(Delta& total) = 0;

  /// The running task's delta, or null on the driver. Throws where an add cannot be exact.
  Delta* Open() {
    const RunningTask::Recent& recent = running_task.recent[slot_];
    return recent.tally == this ? recent.delta : Search();
  }
  /// Throws inside a task, where the value lacks the running action.
  void RequireDriver(const char* what) const;
  void RequireSession(uint64_t session) const;

 private:
  [[gnu::cold]] Delta* Search();

  uint32_t slot_;
  std::string name_;
  uint64_t session_;
};

using Tallies = std::vector<std::shared_ptr<Tally>>;

/// Held to change any accumulator's value, so that an action changes all of its own or none.
PARSHALL_EXPORT std::unique_lock<std::recursive_mutex> PublishLock();

/// While this is set, each copy of an accumulator adds its tally to it.
PARSHALL_EXPORT Tallies*& CopiedTallies();

template <class T>
class TallyHandle {
 public:
  explicit TallyHandle(std::shared_ptr<T> tally) : tally_(std::move(tally)) {}
  TallyHandle(const TallyHandle& other) : tally_(other.tally_) {
    if (Tallies* copied = CopiedTallies()) copied->push_back(tally_);
  }
  TallyHandle& operator=(const TallyHandle&) = default;
  ~TallyHandle() = default;

  T* operator->() const { return tally_.get(); }

 private:
  std::shared_ptr<T> tally_;
};

/// The accumulators that a lambda has captured by value, found by copying it.
template <class F>
Tallies CapturedBy(const F& function) {
  struct Watch {
    Tallies found;
    Tallies* outer = std::exchange(CopiedTallies(), &found);
    ~Watch() { CopiedTallies() = outer; }
  } watch;
  static_cast<void>(F(function));
  return watch.found;
}

}  // namespace parshall::internal
