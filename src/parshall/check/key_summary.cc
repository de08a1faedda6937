#include "parshall/check/key_summary.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>

#include <algorithm>
#include <tuple>

#include "parshall/aggregate/key_index.h"
#include "parshall/base/calling_thread.h"
#include "parshall/expr/arrow_vector.h"
#include "parshall/run/scheduler.h"

namespace parshall {
namespace {

void Offer(const FailingKey& key, size_t most, std::vector<FailingKey>* samples) {
  const auto rank = [](const FailingKey& of) {
    return std::tuple(-of.rows, std::string_view(of.key), std::string_view(of.group));
  };
  const auto at = std::ranges::lower_bound(*samples, rank(key), {}, rank);
  if (std::cmp_less(at - samples->begin(), most)) samples->insert(at, key);
  if (samples->size() > most) samples->pop_back();
}

/// Counts the rows of each key of one part, or with groups, of each pair of a group and a key.
class PartCounts {
 public:
  PartCounts(const KeySpec& spec, int64_t expected_keys) : spec_(spec) {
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

  void AddTo(KeySummary* summary) {
    const bool grouped = !spec_.by.empty();
    const Vector keys = keys_->Keys(0, keys_->size());
    const Vector groups = groups_->Keys(0, groups_->size());
    const Vector pairs = pairs_->Keys(0, pairs_->size());
    const auto name = [&](int64_t group) {
      return grouped ? KeyBytes(groups, spec_.by.packed_type(), group) : "";
    };
    in_reference_.resize(keys.size());
    std::vector<KeyFigures> figures(grouped ? groups.size() : 1);
    for (int64_t entry = 0; entry < std::ssize(rows_); ++entry) {
      const int64_t rows = rows_[entry];
      if (rows == 0) continue;
      const int64_t key = grouped ? pairs.at<int64_t>(entry) & UINT32_MAX : entry;
      const int64_t group = grouped ? pairs.at<int64_t>(entry) >> 32 : 0;
      KeyFigures& of = figures[group];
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
      FailingKey failing{rows, KeyBytes(keys, spec_.key.packed_type(), key), name(group)};
      if (notable) Offer(failing, spec_.samples, &summary->samples);
      if (spec_.keep_failing) summary->failing.push_back(std::move(failing));
    }
    for (int64_t group = 0; group < std::ssize(figures); ++group)
      summary->groups[name(group)] += figures[group];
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
  KeySummary total{};
  /// Parts are alike, so the last one's keys say how large a table the next needs.
  std::atomic<int64_t> last_keys = 0;
};

class SummaryTask final : public Task {
 public:
  SummaryTask(Summing& job, int64_t partition) : job_(job), partition_(partition) {}

  void Work(int /*worker*/) override {
    // An index takes several times the bytes of its keys.
    constexpr int64_t kGrowth = 6;
    Exchange::Cursor cursor(job_.keys, partition_, kGrowth);
    while (const std::optional<Exchange::Part> part = cursor.Next()) {
      PartCounts counts(job_.spec, std::min<int64_t>(job_.last_keys, part->rows()));
      for (size_t i = 0; i < part->batches(); ++i) counts.Add(*part->Read(i));
      job_.last_keys = counts.keys();
      counts.AddTo(&summary_);
    }
  }

  void Commit() override { job_.total.Merge(summary_, job_.spec); }

 private:
  Summing& job_;
  int64_t partition_;
  KeySummary summary_;
};

}  // namespace

KeyFigures& KeyFigures::operator+=(const KeyFigures& other) {
  rows += other.rows;
  null_rows += other.null_rows;
  distinct += other.distinct;
  failed_rows += other.failed_rows;
  return *this;
}

void KeySummary::Merge(const KeySummary& other, const KeySpec& spec) {
  for (const auto& [group, figures] : other.groups) groups[group] += figures;
  for (const FailingKey& sample : other.samples) Offer(sample, spec.samples, &samples);
  failing.insert(failing.end(), other.failing.begin(), other.failing.end());
}

KeyFigures KeySummary::Total() const {
  KeyFigures total;
  for (const auto& [group, figures] : groups) total += figures;
  return total;
}

KeySummary Summarise(const std::shared_ptr<const Exchange>& keys, const KeySpec& spec, int threads,
                     const std::function<void()>& poll) {
  Summing job{.keys = keys, .spec = spec};
  const auto start = [&](int64_t partition, int) {
    return std::make_unique<SummaryTask>(job, partition);
  };
  Scheduler({.partitions = keys->partitions(), .start = start}, threads, poll).Wait();
  return std::move(job.total);
}

}  // namespace parshall
