#include "parshall/check/groups/store.h"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "parshall/aggregate/batch_bytes.h"
#include "parshall/aggregate/buffer_bytes.h"
#include "parshall/source/source.h"
#include "parshall/types/to_arrow.h"

namespace parshall {

GroupStore::GroupStore(std::shared_ptr<const GroupLayout> layout)
    : layout_(std::move(layout)), table_(NewTable()), flushed_(layout_->store) {}

std::unique_ptr<GroupTable> GroupStore::NewTable() const {
  std::vector<size_t> all(layout_->measures.size());
  std::iota(all.begin(), all.end(), 0);
  return std::make_unique<GroupTable>(layout_->packed_type, layout_->measures, all);
}

void GroupStore::Reduce(const Vector& keys, Evaluator& evaluator, const RowOrigin& origin) {
  table_->Reduce(&keys, evaluator, origin);
  FlushIfLarge();
}

void GroupStore::Add(const ArrayPtr& keys, const Arrays& saved, size_t first) {
  Arrays columns = {keys};
  arrow::FieldVector fields = {arrow::field("key", keys->type)};
  for (const ArrayPtr& buffers : saved) {
    columns.push_back(buffers);
    fields.push_back(arrow::field(std::to_string(first++), buffers->type));
  }
  table_->Merge(*arrow::RecordBatch::Make(arrow::schema(fields), keys->length, std::move(columns)));
  FlushIfLarge();
}

void GroupStore::Merge(const GroupStore& other) {
  if (other.table_->groups() > 0) table_->Merge(*other.table_->Save(0, other.table_->groups()));
  flushed_.Adopt(other.flushed_);
  FlushIfLarge();
}

std::vector<std::string> GroupStore::Save() const {
  std::vector<std::string> saved = flushed_.Save();
  if (table_->groups() > 0)
    saved.push_back(BatchToBytes(*table_->Save(0, table_->groups()))->ToString());
  return saved;
}

/// Whether one of its tables could have saved these columns. Each aggregator checks its own.
bool GroupStore::Fits(const arrow::Schema& saved) const {
  bool fits = saved.num_fields() == 1 + std::ssize(layout_->measures) &&
              saved.field(0)->type()->Equals(TypeToArrow(layout_->packed_type));
  for (int i = 1; i < saved.num_fields(); ++i) {
    fits = fits && saved.field(i)->name() == std::to_string(i - 1);
  }
  return fits;
}

void GroupStore::Load(std::vector<std::string> saved) {
  for (std::string& bytes : saved) {
    const BatchPtr batch = CheckedBatchFromBytes(std::move(bytes));
    if (!Fits(*batch->schema())) internal::DamagedBuffer();
    table_->Merge(*batch);
    FlushIfLarge();
  }
}

void GroupStore::Visit(const std::function<void(GroupTable&)>& visit) {
  if (flushed_.empty()) return visit(*table_);
  Flush();
  constexpr int64_t kGrowth = 4;
  const std::shared_ptr<const Exchange> exchange = flushed_.Gather();
  for (int64_t partition = 0, end = exchange->partitions(); partition < end; ++partition) {
    Exchange::Cursor cursor(exchange, partition, kGrowth);
    while (const std::optional<Exchange::KeyRange> range = cursor.Next()) {
      const std::unique_ptr<GroupTable> table = NewTable();
      for (size_t i = 0; i < range->batches(); ++i) table->Merge(*range->Read(i));
      visit(*table);
    }
  }
}

GroupStore GroupStore::JoinedWith(std::span<GroupStore* const> others) {
  GroupLayout wider = *layout_;
  for (const GroupStore* other : others) {
    const std::vector<Measure>& theirs = other->layout_->measures;
    wider.measures.insert(wider.measures.end(), theirs.begin(), theirs.end());
  }
  GroupStore joined(std::make_shared<const GroupLayout>(std::move(wider)));
  size_t measure = 0;
  const auto copy = [&](GroupStore& from) {
    from.Visit([&](GroupTable& table) {
      for (int64_t first = 0; first < table.groups(); first += kSliceRows) {
        const Arrays columns =
            table.Save(first, std::min(kSliceRows, table.groups() - first))->column_data();
        joined.Add(columns[0], Arrays(columns.begin() + 1, columns.end()), measure);
      }
    });
    measure += from.layout_->measures.size();
  };
  copy(*this);
  for (GroupStore* other : others) copy(*other);
  return joined;
}

void GroupStore::Flush() {
  flushed_.Write([&](Exchange& exchange, int64_t writer) { table_->Flush(exchange, writer); });
}

/// A thread's table, its task's and the total are all held at once.
void GroupStore::FlushIfLarge() {
  constexpr int64_t kFewGroups = 256;
  if (table_->groups() > kFewGroups && Bytes() > layout_->store->budget().each_table / 2) Flush();
}

}  // namespace parshall
