#include "parshall/run/reference_slots.h"

#include <algorithm>
#include <array>
#include <utility>

#include "parshall/base/strings.h"

namespace parshall {
namespace {

class ReceivingBuffers final : public Buffers {
 public:
  explicit ReceivingBuffers(std::unique_ptr<Buffers> inner) : inner_(std::move(inner)) {}

  Buffers& inner() { return *inner_; }

  void Resize(int64_t groups) override { inner_->Resize(groups); }
  void Reduce(Rows& /*rows*/, GroupIds /*groups*/) override {}
  ArrayPtr Save(int64_t first, int64_t count) override { return inner_->Save(first, count); }
  void Merge(const ArrayPtr& saved, GroupIds groups) override { inner_->Merge(saved, groups); }
  void MergeFirst(Buffers& other) override {
    auto* alike = dynamic_cast<ReceivingBuffers*>(&other);
    inner_->MergeFirst(alike != nullptr ? alike->inner() : other);
  }
  int64_t Bytes() override { return inner_->Bytes(); }

 private:
  std::unique_ptr<Buffers> inner_;
};

struct ReceivingAggregator {
  Aggregator inner;
  std::unique_ptr<Buffers> operator()() const {
    return std::make_unique<ReceivingBuffers>(inner());
  }
};

}  // namespace

size_t AddOfReference(ReferencePlan& reference, const std::string& table, Measure measure,
                      const std::function<size_t(Measure)>& add) {
  // It has no arguments, so only its name can tell it from another.
  Measure receiver{.name = Concat(measure.name, " in ", std::to_string(StableHash(table))),
                   .aggregator = ReceivingAggregator{measure.aggregator}};
  for (const Expr* root : RootsOf(measure))
    receiver.name += root != nullptr ? Concat(" ", std::to_string(root->fingerprint)) : " all";
  const size_t index = reference.plan.Add(std::move(measure));
  if (index == reference.targets.size()) reference.targets.push_back(add(std::move(receiver)));
  return reference.targets[index];
}

bool IsOfReference(const Measure& measure) {
  return measure.aggregator.target<ReceivingAggregator>() != nullptr;
}

Buffers& ReferenceBufferOf(const Partial& totals, size_t slot) {
  return dynamic_cast<ReceivingBuffers&>(totals.BufferOf(slot)).inner();
}

void ReferenceSlots::Save(const ScanPlan& plan, const Partial& totals) {
  for (size_t i = 0; i < totals.slots.size(); ++i) {
    if (!IsOfReference(plan.measures()[i])) continue;
    const Partial::Slot& slot = totals.slots[i];
    slots_.try_emplace(plan.measures()[i].name,
                       Saved{slot.error ? nullptr : slot.buffer->Save(0, 1), slot.error});
  }
}

bool ReferenceSlots::Load(const ScanPlan& plan, Partial& totals) const {
  const auto is_missing = [&](const Measure& measure) {
    return IsOfReference(measure) && !slots_.contains(measure.name);
  };
  if (std::ranges::any_of(plan.measures(), is_missing)) return false;
  for (size_t i = 0; i < totals.slots.size(); ++i) {
    if (!IsOfReference(plan.measures()[i])) continue;
    const Saved& saved = slots_.at(plan.measures()[i].name);
    totals.slots[i].error = saved.error;
    if (!saved.error) totals.slots[i].buffer->Merge(saved.buffer, std::array<uint32_t, 1>{0});
  }
  return true;
}

}  // namespace parshall
