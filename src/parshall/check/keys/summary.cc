#include "parshall/check/keys/summary.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>

#include <algorithm>
#include <atomic>
#include <tuple>
#include <utility>

#include "parshall/aggregate/fold.h"
#include "parshall/aggregate/group/key_index.h"
#include "parshall/base/arrow_status.h"
#include "parshall/run/scheduler.h"
#include "parshall/types/arrow_vector.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

/// Its buffers come from counted keys, and never from rows.
struct KeyTotalsFold {
  using State = KeyTotals;

  void ReduceEach(auto /*state_of*/, Rows& /*rows*/) const {}
  void Merge(State& state, const State& other) const { state += other; }
};

void Offer(const FailingKey& key, size_t most, std::vector<FailingKey>* samples) {
  const auto rank = [](const FailingKey& of) {
    return std::tuple(-of.rows, std::string_view(of.key), std::string_view(of.group));
  };
  const auto at = std::ranges::lower_bound(*samples, rank(key), {}, rank);
  if (std::cmp_less(at - samples->begin(), most)) samples->insert(at, key);
  if (samples->size() > most) samples->pop_back();
}

/// Counts the rows of each key of one range, or with groups, of each pair of a group and a key.
class RangeCounts {
 public:
  RangeCounts(const KeySpec& spec, int64_t expected_keys) : spec_(spec) {
    keys_->Reserve(expected_keys);
  }

  int64_t keys() const { return keys_->size(); }

  void Add(const arrow::RecordBatch& batch) {
    keys_->Assign(*DecodeFlat(batch.column_data(0), spec_.key.packed_type()), &ids_);
    if (batch.column_name(0) == kReferenceColumn) {
      in_reference_.resize(keys());
      for (const uint32_t id : ids_) in_reference_[id] = 1;
      return;
    }
    if (!spec_.by.empty()) Pair(batch.column_data(1));
    rows_.resize(spec_.by.empty() ? keys() : pairs_->size());
    if (batch.column_name(batch.num_columns() - 1) == kRowsColumn) {
      const auto* rows = batch.column_data(batch.num_columns() - 1)->GetValues<int64_t>(1);
      for (size_t i = 0; i < ids_.size(); ++i) rows_[ids_[i]] += rows[i];
    } else {
      for (const uint32_t id : ids_) ++rows_[id];
    }
  }

  /// Afterwards it starts again with no rows, but still knows the other table's keys.
  void MoveTo(KeySummary* summary) {
    const bool grouped = !spec_.by.empty();
    const Vector keys = keys_->Keys(0, keys_->size());
    const Vector groups = groups_->Keys(0, groups_->size());
    const Vector pairs = pairs_->Keys(0, pairs_->size());
    const auto name = [&](int64_t group) {
      return grouped ? KeyBytes(groups, spec_.by.packed_type(), group) : "";
    };
    in_reference_.resize(keys.size());
    std::vector<KeyTotals> totals(grouped ? groups.size() : 1);
    for (int64_t entry = 0; entry < std::ssize(rows_); ++entry) {
      const int64_t rows = rows_[entry];
      if (rows == 0) continue;
      const int64_t key = grouped ? pairs.at<int64_t>(entry) & UINT32_MAX : entry;
      const int64_t group = grouped ? pairs.at<int64_t>(entry) >> 32 : 0;
      KeyTotals& of = totals[group];
      if (keys.valid[key]) {
        of.rows += rows;
        ++of.distinct;
      } else {
        of.null_rows += rows;
      }
      if (!keys.valid[key] || (spec_.has_reference ? in_reference_[key] != 0 : rows == 1)) continue;
      of.failed_rows += rows;
      const std::vector<FailingKey>& samples = summary->samples;
      const bool notable =
          std::ssize(samples) < spec_.samples || (!samples.empty() && rows >= samples.back().rows);
      if (!notable && !spec_.keep_failing) continue;
      const FailingKey failing{rows, KeyBytes(keys, spec_.key.packed_type(), key), name(group)};
      if (notable) Offer(failing, spec_.samples, &summary->samples);
      if (spec_.keep_failing) summary->failing.Add(KeyIdentity(failing.group, failing.key));
    }
    for (const KeyTotals& of : totals) summary->total += of;
    if (!grouped || totals.empty()) return;
    summary->groups->Add(ToArrow(groups, spec_.by.packed_type()),
                         {internal::SaveBuffers(std::span(totals))});
    groups_ = KeyIndex::For(spec_.by.packed_type());
    pairs_ = KeyIndex::For(Kind::kBigInt);
    rows_.clear();
  }

 private:
  void Pair(const ArrayPtr& groups) {
    std::vector<uint32_t> group_ids;
    groups_->Assign(*DecodeFlat(groups, spec_.by.packed_type()), &group_ids);
    Vector pairs(Bits(std::ssize(ids_), true));
    auto* values = pairs.Allocate<int64_t>();
    for (size_t i = 0; i < ids_.size(); ++i) values[i] = int64_t{group_ids[i]} << 32 | ids_[i];
    pairs_->Assign(pairs, &ids_);
  }

  const KeySpec& spec_;
  std::unique_ptr<KeyIndex> keys_ = KeyIndex::For(spec_.key.packed_type());
  std::unique_ptr<KeyIndex> groups_ = KeyIndex::For(spec_.by.packed_type());
  std::unique_ptr<KeyIndex> pairs_ = KeyIndex::For(Kind::kBigInt);
  std::vector<uint32_t> ids_;
  std::vector<int64_t> rows_;
  std::vector<uint8_t> in_reference_;
};

struct Summing {
  std::shared_ptr<const Exchange> keys;
  const KeySpec& spec;
  const KeyStores& stores;
  KeySummary total{stores};
  /// Ranges are alike, so the last one's keys say how large a table the next needs.
  std::atomic<int64_t> last_keys = 0;
};

class SummaryTask final : public Task {
 public:
  SummaryTask(Summing& job, int64_t partition)
      : job_(job), partition_(partition), summary_(job.stores) {}

  void Work(int /*worker*/) override {
    Exchange::Cursor cursor(job_.keys, partition_, growth());
    while (const std::optional<Exchange::KeyRange> range = cursor.Next()) {
      if (!range->fits() && !job_.spec.by.empty()) {
        CountByGroups(*range);
        continue;
      }
      RangeCounts counts(job_.spec, std::min<int64_t>(job_.last_keys, range->rows()));
      for (size_t i = 0; i < range->batches(); ++i) counts.Add(*range->Read(i));
      job_.last_keys = counts.keys();
      counts.MoveTo(&summary_);
    }
  }

  void Commit() override { job_.total.Merge(summary_, job_.spec); }

 private:
  /// An index takes several times the bytes of its keys, and groups need two more.
  int64_t growth() const { return job_.spec.by.empty() ? 6 : 12; }

  /// One key may be in any number of groups, as a line's number is in each order.
  void CountByGroups(const Exchange::KeyRange& range) {
    const std::vector<int> swapped = {1, 0};
    MemoryBudget budget = job_.stores.keys->budget();
    budget.waiting = budget.each_table / 2;
    const auto by_group = std::make_shared<Exchange>(job_.spec.by.packed_type(), budget);
    RangeCounts counts(job_.spec, 0);
    for (size_t i = 0; i < range.batches(); ++i) {
      const BatchPtr batch = range.Read(i);
      if (batch->column_name(0) == kReferenceColumn) {
        counts.Add(*batch);
      } else {
        by_group->Add(Unwrap(batch->SelectColumns(swapped)), 0);
      }
    }
    for (int64_t partition = 0, end = by_group->partitions(); partition < end; ++partition) {
      Exchange::Cursor cursor(by_group, partition, growth());
      while (const std::optional<Exchange::KeyRange> groups = cursor.Next()) {
        for (size_t i = 0; i < groups->batches(); ++i)
          counts.Add(*Unwrap(groups->Read(i)->SelectColumns(swapped)));
        counts.MoveTo(&summary_);
      }
    }
  }

  Summing& job_;
  int64_t partition_;
  KeySummary summary_;
};

}  // namespace

KeyTotals& KeyTotals::operator+=(const KeyTotals& other) {
  rows += other.rows;
  null_rows += other.null_rows;
  distinct += other.distinct;
  failed_rows += other.failed_rows;
  return *this;
}

const KeyTotals& KeyTotalsOf(const Buffers& buffers, int64_t group) {
  return FoldBuffers<KeyTotalsFold>::StateOf(buffers, group);
}

KeyStores::KeyStores(const KeySpec& spec, const std::shared_ptr<KeyMemory>& memory)
    : keys(std::make_shared<KeyStore>(spec.key.packed_type(), memory)),
      failing(std::make_shared<KeyStore>(Kind::kBinary, memory)) {
  if (spec.by.empty()) return;
  const Type& type = spec.by.packed_type();
  groups = std::make_shared<const GroupLayout>(
      GroupLayout{type,
                  {MakeMeasure("key totals", KeyTotalsFold(), {})},
                  std::make_shared<KeyStore>(type, memory)});
}

KeySummary::KeySummary(const KeyStores& stores) : failing(stores.failing) {
  if (stores.groups) groups.emplace(stores.groups);
}

void KeySummary::Merge(const KeySummary& other, const KeySpec& spec) {
  total += other.total;
  if (groups) groups->Merge(*other.groups);
  for (const FailingKey& sample : other.samples) Offer(sample, spec.samples, &samples);
  failing.Merge(other.failing);
}

KeySummary::Saved KeySummary::Save() const {
  return {total, groups ? groups->Save() : std::vector<std::string>(), samples, failing.ToBytes()};
}

void KeySummary::Load(Saved saved, const KeySpec& spec) {
  total += saved.total;
  if (groups) groups->Load(std::move(saved.groups));
  for (const FailingKey& sample : saved.samples) Offer(sample, spec.samples, &samples);
  FailingKeys::ForEachIn(saved.failing, [&](std::string_view identity) { failing.Add(identity); });
}

KeySummary Summarise(const std::shared_ptr<const Exchange>& keys, const KeySpec& spec,
                     const KeyStores& stores, int threads, const std::function<void()>& poll) {
  Summing job{.keys = keys, .spec = spec, .stores = stores};
  const auto start = [&](int64_t partition, int) {
    return std::make_unique<SummaryTask>(job, partition);
  };
  Scheduler({.partitions = keys->partitions(), .start = start}, threads, poll).Wait();
  return std::move(job.total);
}

}  // namespace parshall
