#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "parshall/accumulate/tally.h"

namespace parshall::internal {

/// What an attempt, a stage or an action has added to each tally.
class Deltas {
 public:
  explicit Deltas(uint64_t session) : session_(session) {}

  /// Starts at zero if it is new. Throws for a tally of another session.
  Delta& Of(Tally& tally);
  void Merge(Deltas& other);

  /// Adds the deltas to their tallies. `effect` is the action's own last step, such as the rename
  /// of a written file. If it or a user's merge throws, nothing has changed.
  void Publish(const std::function<void()>& effect);

 private:
  uint64_t session_;
  std::vector<std::pair<std::shared_ptr<Tally>, std::unique_ptr<Delta>>> entries_;
};

}  // namespace parshall::internal
