#include "parshall/check/keys/counts.h"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/byte_size.h>

#include <numeric>

#include "parshall/aggregate/batch_bytes.h"
#include "parshall/aggregate/buffer_columns.h"
#include "parshall/base/arrow_status.h"
#include "parshall/base/strings.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

/// A table of this many stays in a core's cache.
constexpr int64_t kMostCombined = 1 << 15;
/// So many stay whatever the limit, or each batch would send on the same few keys.
constexpr int64_t kFewCombined = 256;

struct SavedKeys {
  KeySummary::Saved summary;
  std::vector<std::string> batches;

  void Fields(auto visit) {
    visit("summary", summary);
    visit("batches", batches);
  }
};

BatchPtr BatchOf(const std::vector<std::pair<const char*, ArrayPtr>>& named) {
  arrow::FieldVector fields;
  Arrays columns;
  for (const auto& [name, column] : named) {
    fields.push_back(arrow::field(name, column->type));
    columns.push_back(column);
  }
  return arrow::RecordBatch::Make(arrow::schema(fields), columns[0]->length, columns);
}

/// Whether the columns are those of one of the batches that Reduce makes.
bool HoldsKeysOf(const KeySpec& spec, const arrow::Schema& saved) {
  const ArrowTypePtr type = TypeToArrow(spec.key.packed_type());
  const auto is = [&](arrow::FieldVector fields) {
    return saved.Equals(arrow::Schema(std::move(fields)));
  };
  const auto key = arrow::field("key", type);
  if (is({arrow::field(kReferenceColumn, type)})) return true;
  if (spec.by.empty()) return is({key}) || is({key, arrow::field(kRowsColumn, arrow::int64())});
  return is({key, arrow::field(kGroupColumn, TypeToArrow(spec.by.packed_type()))});
}

ArrayPtr Chosen(const Vector& packed, const Type& type, const Bits& rows) {
  const ArrayPtr all = ToArrow(packed, type);
  return rows.All() ? all : Filter(all, rows);
}

Measure MeasureOf(std::string name, Exprs args, const Expr* where,
                  const std::shared_ptr<KeyCounts::Shared>& shared,
                  const std::shared_ptr<const KeyColumns>& reference) {
  return {
      .name = std::move(name),
      .aggregator = [shared, reference] { return std::make_unique<KeyCounts>(shared, reference); },
      .args = std::move(args),
      .filter = where,
      .holds_keys = true};
}

}  // namespace

KeyCounts::Shared::Shared(KeySpec of, const std::shared_ptr<KeyMemory>& memory)
    : spec(std::move(of)), stores(spec, memory), combining(spec.by.empty()) {}

Measure KeyCounts::Over(const std::shared_ptr<Shared>& shared, const std::string& name) {
  const KeySpec& spec = shared->spec;
  Exprs args = spec.key.values();
  args.insert(args.end(), spec.by.values().begin(), spec.by.values().end());
  return MeasureOf(
      Concat("keys", spec.nulls_equal ? " with nulls" : "", name,
             spec.by.empty() ? "" : " by " + Counted(std::ssize(spec.by.values()), "column")),
      args, spec.where, shared, nullptr);
}

Measure KeyCounts::OverReference(const std::shared_ptr<Shared>& shared, const KeyColumns& key,
                                 const std::string& name) {
  return MeasureOf(name, key.values(), nullptr, shared, std::make_shared<const KeyColumns>(key));
}

void KeyCounts::Reduce(Rows& rows, GroupIds /*groups*/) {
  Evaluator& evaluator = rows.evaluator();
  for (const Expr* arg : rows.args()) rows.Raise(*evaluator.Encoded(arg), rows.selected());
  const Type& type = spec().key.packed_type();
  if (reference_) {
    return Add(BatchOf({{kReferenceColumn, Chosen(*reference_->PackFlat(evaluator), type,
                                                  reference_->Present(evaluator))}}));
  }
  const bool combining = shared_->combining;
  const auto keys = std::make_shared<Vector>(
      *(combining ? spec().key.Pack(evaluator) : spec().key.PackFlat(evaluator)));
  if (!spec().nulls_equal) keys->valid &= spec().key.Present(evaluator);
  if (combining) return Combine(*SelectKeys(keys, type, rows.selected()), nullptr);
  std::vector<std::pair<const char*, ArrayPtr>> columns = {
      {"key", Chosen(*keys, type, rows.selected())}};
  if (!spec().by.empty()) {
    columns.emplace_back(kGroupColumn, Chosen(*spec().by.PackFlat(evaluator),
                                              spec().by.packed_type(), rows.selected()));
  }
  Add(BatchOf(columns));
}

void KeyCounts::Combine(const Vector& keys, const int64_t* rows) {
  if (!index_) index_ = KeyIndex::For(spec().key.packed_type());
  index_->Assign(keys, &ids_);
  combined_rows_.resize(index_->size());
  for (size_t i = 0; i < ids_.size(); ++i) combined_rows_[ids_[i]] += rows != nullptr ? rows[i] : 1;
  const bool large = index_->size() > kFewCombined && index_->Bytes() > share_.budget().each_table;
  if (index_->size() < kMostCombined && !large) return;
  if (std::reduce(combined_rows_.begin(), combined_rows_.end()) < 3 * index_->size())
    shared_->combining = false;
  share_.Add(TakeCombined());
}

BatchPtr KeyCounts::TakeCombined() {
  if (combined_rows_.empty()) return nullptr;
  const int64_t count = index_->size();
  Vector keys = index_->Keys(0, count);
  keys.owners.emplace_back(std::move(index_));
  const auto rows = arrow::Buffer::FromVector(std::exchange(combined_rows_, {}));
  return BatchOf(
      {{"key", ToArrow(keys, spec().key.packed_type())},
       {kRowsColumn, arrow::ArrayData::Make(arrow::int64(), count, {nullptr, rows}, 0)}});
}

void KeyCounts::Add(const BatchPtr& keys) {
  if (keys == nullptr || keys->num_rows() == 0) return;
  if (!waiting_.empty() && !waiting_[0]->schema()->Equals(*keys->schema())) SendWaiting();
  waiting_.push_back(keys);
  waiting_bytes_ += Unwrap(arrow::util::ReferencedBufferSize(*keys));
  if (waiting_bytes_ >= KeyShare::kBatchBytes) SendWaiting();
}

void KeyCounts::SendWaiting() {
  if (waiting_.empty()) return;
  share_.Add(waiting_.size() == 1 ? waiting_[0]
                                  : Unwrap(arrow::ConcatenateRecordBatches(waiting_)));
  waiting_.clear();
  waiting_bytes_ = 0;
}

void KeyCounts::SendAll() {
  Add(TakeCombined());
  SendWaiting();
}

void KeyCounts::MergeFirst(Buffers& other) {
  KeyCounts& theirs = Of(other);
  if (!theirs.combined_rows_.empty()) {
    Combine(theirs.index_->Keys(0, theirs.index_->size()), theirs.combined_rows_.data());
  }
  for (const BatchPtr& keys : theirs.waiting_) Add(keys);
  share_.Adopt(theirs.share_);
  summary_.Merge(theirs.summary_, spec());
}

ArrayPtr KeyCounts::Save(int64_t /*first*/, int64_t /*count*/) {
  SendAll();
  SavedKeys saved{summary_.Save(), share_.Save()};
  return internal::SaveBuffers(std::span(&saved, 1));
}

void KeyCounts::Merge(const ArrayPtr& saved, GroupIds groups) {
  internal::LoadBuffers<SavedKeys>(*saved, std::ssize(groups), [&](int64_t, SavedKeys& other) {
    summary_.Load(std::move(other.summary), spec());
    for (std::string& bytes : other.batches) {
      const BatchPtr keys = CheckedBatchFromBytes(std::move(bytes));
      if (!HoldsKeysOf(spec(), *keys->schema())) internal::DamagedBuffer();
      Add(keys);
    }
  });
}

std::shared_ptr<const Exchange> KeyCounts::TakeKeys() {
  SendAll();
  std::shared_ptr<const Exchange> keys = share_.empty() ? nullptr : share_.Gather();
  share_.Clear();
  return keys;
}

void KeyCounts::Settle(int threads, const std::function<void()>& poll) {
  if (const auto keys = TakeKeys())
    summary_.Merge(Summarise(keys, spec(), shared_->stores, threads, poll), spec());
}

KeySummary& KeyCounts::summary() {
  if (!combined_rows_.empty() || !waiting_.empty() || !share_.empty()) {
    throw Error(ErrorKind::kInternal, "keys were judged before they were counted");
  }
  return summary_;
}

}  // namespace parshall
