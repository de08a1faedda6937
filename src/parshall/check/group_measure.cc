#include "parshall/check/group_measure.h"

#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <numeric>

#include "parshall/aggregate/batch_bytes.h"
#include "parshall/aggregate/buffer_columns.h"
#include "parshall/base/strings.h"
#include "parshall/expr/to_arrow.h"
#include "parshall/run/scan_plan.h"

namespace parshall {
namespace {

struct Grouping {
  KeyColumns by;
  std::vector<Measure> measures;
  std::shared_ptr<KeyStore> store;

  std::unique_ptr<GroupTable> NewTable() const {
    std::vector<size_t> all(measures.size());
    std::iota(all.begin(), all.end(), 0);
    return std::make_unique<GroupTable>(by.packed_type(), measures, all);
  }

  /// Whether one of its tables could have saved these columns. Each aggregator checks its own.
  bool Fits(const arrow::Schema& saved) const {
    bool fits = saved.num_fields() == 1 + std::ssize(measures) &&
                saved.field(0)->type()->Equals(TypeToArrow(by.packed_type()));
    for (int i = 1; i < saved.num_fields(); ++i) {
      fits = fits && saved.field(i)->name() == std::to_string(i - 1);
    }
    return fits;
  }
};

struct SavedGroups {
  std::vector<std::string> batches;
  void Fields(auto visit) { visit("batches", batches); }
};

class GroupBuffers final : public Buffers {
 public:
  explicit GroupBuffers(std::shared_ptr<const Grouping> grouping)
      : grouping_(std::move(grouping)), table_(grouping_->NewTable()), flushed_(grouping_->store) {}

  void Resize(int64_t /*groups*/) override {}

  void Reduce(Rows& rows, GroupIds /*groups*/) override {
    table_->Reduce(grouping_->by.Pack(rows.evaluator()).get(), rows.evaluator(), rows.origin());
    FlushIfLarge();
  }

  ArrayPtr Save(int64_t /*first*/, int64_t /*count*/) override {
    SavedGroups saved{flushed_.Save()};
    if (table_->groups() > 0)
      saved.batches.push_back(BatchToBytes(*table_->Save(0, table_->groups()))->ToString());
    return internal::SaveBuffers(std::span(&saved, 1));
  }

  void Merge(const ArrayPtr& saved, GroupIds groups) override {
    internal::LoadBuffers<SavedGroups>(
        *saved, std::ssize(groups), [&](int64_t, SavedGroups& other) {
          for (std::string& bytes : other.batches) {
            const BatchPtr batch = CheckedBatchFromBytes(std::move(bytes));
            if (!grouping_->Fits(*batch->schema())) internal::DamagedBuffer();
            table_->Merge(*batch);
            FlushIfLarge();
          }
        });
  }

  void MergeFirst(Buffers& other) override {
    const auto& theirs = dynamic_cast<GroupBuffers&>(other);
    if (theirs.table_->groups() > 0)
      table_->Merge(*theirs.table_->Save(0, theirs.table_->groups()));
    flushed_.Adopt(theirs.flushed_);
    FlushIfLarge();
  }

  int64_t Bytes() override { return table_->Bytes(); }

  void Visit(const std::function<void(GroupTable&)>& visit) {
    if (flushed_.empty()) return visit(*table_);
    Flush();
    constexpr int64_t kGrowth = 4;
    const std::shared_ptr<const Exchange> exchange = flushed_.Gather();
    for (int64_t partition = 0; partition < exchange->partitions(); ++partition) {
      Exchange::Cursor cursor(exchange, partition, kGrowth);
      while (const std::optional<Exchange::Part> part = cursor.Next()) {
        const std::unique_ptr<GroupTable> table = grouping_->NewTable();
        for (size_t i = 0; i < part->batches(); ++i) table->Merge(*part->Read(i));
        visit(*table);
      }
    }
  }

 private:
  void Flush() {
    flushed_.Write([&](Exchange& exchange, int64_t writer) { table_->Flush(exchange, writer); });
  }

  /// A thread's table, its task's and the total are all held at once.
  void FlushIfLarge() {
    constexpr int64_t kFewGroups = 256;
    if (table_->groups() > kFewGroups && Bytes() > grouping_->store->budget().each_table / 2)
      Flush();
  }

  std::shared_ptr<const Grouping> grouping_;
  std::unique_ptr<GroupTable> table_;
  KeyShare flushed_;
};

}  // namespace

Measure MeasureGroups(const KeyColumns& by, std::vector<Measure> measures,
                      const std::shared_ptr<KeyMemory>& memory) {
  Exprs args = by.values();
  std::vector<std::string> names;
  for (const Measure& measure : measures) {
    names.push_back(Concat(measure.name, "/", std::to_string(measure.args.size()),
                           measure.filter != nullptr ? " filtered" : ""));
    std::ranges::copy_if(RootsOf(measure), std::back_inserter(args),
                         [](const Expr* root) { return root != nullptr; });
  }
  const auto grouping = std::make_shared<const Grouping>(
      Grouping{by, std::move(measures), std::make_shared<KeyStore>(by.packed_type(), memory)});
  return {.name = Concat(Join(names, ", "), " by ", Counted(std::ssize(by.values()), "column")),
          .aggregator = [grouping] { return std::make_unique<GroupBuffers>(grouping); },
          .args = std::move(args)};
}

void VisitGroups(Buffers& buffer, const std::function<void(GroupTable&)>& visit) {
  dynamic_cast<GroupBuffers&>(buffer).Visit(visit);
}

}  // namespace parshall
