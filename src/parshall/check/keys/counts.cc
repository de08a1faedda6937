#include "parshall/check/keys/counts.h"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <numeric>

#include "parshall/base/strings.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

/// A table of this many stays in a core's cache.
constexpr int64_t kMostCombined = 1 << 15;
/// So many stay whatever the limit, or each batch would send on the same few keys.
constexpr int64_t kFewCombined = 256;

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
    : KeyStores(StoresFor<KeyTotals>(std::move(of), memory)), combining(spec.by.empty()) {}

Measure KeyCounts::Over(const std::shared_ptr<Shared>& shared, const std::string& name) {
  const KeySpec& spec = shared->spec;
  Exprs args = spec.key.values();
  args.insert(args.end(), spec.by.values().begin(), spec.by.values().end());
  return MeasureOf(
      Concat("keys", spec.nulls_equal ? " with nulls" : "", name,
             spec.by.empty() ? "" : " by " + Counted(std::ssize(spec.by.values()), "column")),
      args, spec.where, shared, nullptr);
}

Measure KeyCounts::OverReference(const std::shared_ptr<Shared>& shared, const KeyColumns& key) {
  return MeasureOf("", key.values(), nullptr, shared, std::make_shared<const KeyColumns>(key));
}

void KeyCounts::Reduce(Rows& rows, GroupIds /*groups*/) {
  Evaluator& evaluator = rows.evaluator();
  for (const Expr* arg : rows.args()) rows.Raise(*evaluator.Encoded(arg), rows.selected());
  const Type& type = spec().key.packed_type();
  if (reference_) return Add(KeysOfReference(*reference_, evaluator));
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
  const bool large = index_->size() > kFewCombined && index_->Bytes() > share().budget().each_table;
  if (index_->size() < kMostCombined && !large) return;
  if (std::reduce(combined_rows_.begin(), combined_rows_.end()) < 3 * index_->size())
    shared_->combining = false;
  share().Add(TakeCombined());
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

void KeyCounts::SendAll() {
  Add(TakeCombined());
  HeldKeys::SendAll();
}

void KeyCounts::MergeFirst(Buffers& other) {
  const auto& theirs = dynamic_cast<const KeyCounts&>(other);
  if (!theirs.combined_rows_.empty()) {
    Combine(theirs.index_->Keys(0, theirs.index_->size()), theirs.combined_rows_.data());
  }
  HeldKeysOf::MergeFirst(other);
}

bool KeyCounts::Holds(const arrow::Schema& saved) const {
  const ArrowTypePtr type = TypeToArrow(spec().key.packed_type());
  const auto is = [&](arrow::FieldVector fields) {
    return saved.Equals(arrow::Schema(std::move(fields)));
  };
  const auto key = arrow::field("key", type);
  if (is({arrow::field(kReferenceColumn, type)})) return true;
  if (spec().by.empty()) return is({key}) || is({key, arrow::field(kRowsColumn, arrow::int64())});
  return is({key, arrow::field(kGroupColumn, TypeToArrow(spec().by.packed_type()))});
}

void KeyCounts::Examine(const std::shared_ptr<const Exchange>& keys, int64_t partition,
                        KeySummary* found) const {
  Summarise(keys, partition, stores(), shared_->last_keys, found);
}

}  // namespace parshall
