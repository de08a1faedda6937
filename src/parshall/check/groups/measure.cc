#include "parshall/check/groups/measure.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "parshall/aggregate/buffer_columns.h"
#include "parshall/base/strings.h"
#include "parshall/run/scan_plan.h"

namespace parshall {
namespace {

struct SavedGroups {
  std::vector<std::string> batches;
  void Fields(auto visit) { visit("batches", batches); }
};

class GroupBuffers final : public Buffers {
 public:
  GroupBuffers(std::shared_ptr<const KeyColumns> by, std::shared_ptr<const GroupLayout> layout,
               const Expr* where)
      : by_(std::move(by)), where_(where), groups_(std::move(layout)) {}

  void Resize(int64_t /*groups*/) override {}

  void Reduce(Rows& rows, GroupIds /*groups*/) override {
    for (const Expr* part : by_->values()) {
      const Vector& values = *rows.evaluator().Encoded(part);
      if (values.faults.empty()) continue;
      rows.Raise(values,
                 where_ != nullptr ? rows.evaluator().Flat(where_).True() : rows.selected());
    }
    groups_.Reduce(*by_->Pack(rows.evaluator()), rows.evaluator(), rows.origin());
  }

  ArrayPtr Save(int64_t /*first*/, int64_t /*count*/) override {
    SavedGroups saved{groups_.Save()};
    return internal::SaveBuffers(std::span(&saved, 1));
  }

  void Merge(const ArrayPtr& saved, GroupIds groups) override {
    internal::LoadBuffers<SavedGroups>(
        *saved, std::ssize(groups),
        [&](int64_t, SavedGroups& other) { groups_.Load(std::move(other.batches)); });
  }

  void MergeFirst(Buffers& other) override { groups_.Merge(GroupsOf(other)); }
  int64_t Bytes() override { return groups_.Bytes(); }

  GroupStore& groups() { return groups_; }

 private:
  std::shared_ptr<const KeyColumns> by_;
  const Expr* where_;
  GroupStore groups_;
};

}  // namespace

Measure MeasureGroups(const KeyColumns& by, std::vector<Measure> measures,
                      const std::shared_ptr<KeyMemory>& memory, const Expr* where) {
  Exprs args = by.values();
  std::vector<std::string> names;
  for (const Measure& measure : measures) {
    names.push_back(Concat(measure.name, "/", std::to_string(measure.args.size()),
                           measure.filter != nullptr ? " filtered" : ""));
    std::ranges::copy_if(RootsOf(measure), std::back_inserter(args),
                         [](const Expr* root) { return root != nullptr; });
  }
  const auto layout = std::make_shared<const GroupLayout>(GroupLayout{
      by.packed_type(), std::move(measures), std::make_shared<KeyStore>(by.packed_type(), memory)});
  const auto columns = std::make_shared<const KeyColumns>(by);
  return {.name = Concat(Join(names, ", "), " by ", Counted(std::ssize(by.values()), "column")),
          .aggregator = [=] { return std::make_unique<GroupBuffers>(columns, layout, where); },
          .args = std::move(args)};
}

GroupStore& GroupsOf(Buffers& buffer) { return dynamic_cast<GroupBuffers&>(buffer).groups(); }

}  // namespace parshall
