#include "parshall/frame/accumulator_rule.h"

#include <algorithm>

#include "parshall/base/strings.h"
#include "parshall/frame/action.h"

namespace parshall {
namespace {

class ObserveDeltas final : public Step {
 public:
  explicit ObserveDeltas(internal::Tallies tallies) : tallies_(std::move(tallies)) {}

  std::vector<std::string> Describe() const override {
    std::vector<std::string> deltas;
    deltas.reserve(tallies_.size());
    for (const auto& tally : tallies_) deltas.push_back("delta of " + Quoted(tally->name()));
    return {Concat("Observe ", Join(deltas, ", "), ", one for each partition")};
  }

  Wanted Needs(const Wanted& wanted) const override { return wanted; }

  Stage Start(Action& action, Stage input, const Wanted& /*wanted*/) const override {
    Ends& ends = action.FollowEnds(tallies_, input.partitions);
    input.open = [this, &ends, open = input.open](int64_t partition) -> Pull {
      for (const auto& tally : tallies_) tally->Open();
      return [&has_ended = ends[partition], pull = open(partition)](int64_t enough) {
        std::optional<FrameBatch> batch = pull(enough);
        if (!batch) has_ended = true;
        return batch;
      };
    };
    return input;
  }

 private:
  internal::Tallies tallies_;
};

}  // namespace

Rewritten ObserveAccumulators(const Plan& plan) {
  Rewritten rewritten{.plan = {.fields = plan.fields}};
  for (const StepPtr& step : plan.steps) {
    rewritten.plan.steps.push_back(step);
    const std::optional<internal::Tallies> found = step->Accumulators();
    if (!found) continue;
    rewritten.calls_udfs = true;
    internal::Tallies distinct;
    for (const auto& tally : *found) {
      if (std::ranges::count(distinct, tally) == 0) distinct.push_back(tally);
    }
    if (distinct.empty()) continue;
    rewritten.accumulators.insert(rewritten.accumulators.end(), distinct.begin(), distinct.end());
    rewritten.plan.steps.push_back(std::make_shared<ObserveDeltas>(std::move(distinct)));
  }
  return rewritten;
}

}  // namespace parshall
