#include "parshall/aggregate/group/exchange.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/byte_size.h>

#include <algorithm>
#include <bit>

#include "parshall/aggregate/group/order.h"
#include "parshall/aggregate/hash.h"
#include "parshall/base/arrow_status.h"
#include "parshall/base/calling_thread.h"
#include "parshall/types/arrow_vector.h"
#include "parshall/types/to_arrow.h"

namespace parshall {

std::vector<uint32_t> Exchange::BucketsOf(const ArrayPtr& keys) const {
  const VectorPtr values = DecodeFlat(keys, packed_type_);
  const int shift = 64 - kBucketBits * (level_ + 1);
  const bool is_text = packed_type_.is(Kind::kBinary);
  std::vector<uint32_t> buckets(keys->length);
  values->valid.ForEach([&](int64_t row) {
    const uint64_t hash = is_text ? HashText(values->at<Text>(row)) : Mix(values->at<int64_t>(row));
    buckets[row] = (hash >> shift) % kBuckets;
  });
  return buckets;
}

void Exchange::Add(const BatchPtr& batch, int64_t writer) {
  const int64_t rows = batch->num_rows();
  if (rows == 0) return;
  const bool has_one_key = batch->column_data(0)->type->id() == arrow::Type::NA;
  const GroupOrder order =
      has_one_key ? GroupOrder(rows) : GroupOrder(BucketsOf(batch->column_data(0)), kBuckets);
  Arrays columns = batch->column_data();
  for (size_t i = 0; !has_one_key && i < columns.size(); ++i)
    columns[i] = Take(columns[i], order.rows);
  const BatchPtr sorted = arrow::RecordBatch::Make(batch->schema(), rows, std::move(columns));
  const int64_t bytes = arrow::util::TotalBufferSize(*sorted);

  // What a slice of a batch costs, however few its rows.
  constexpr int64_t kBytesPerColumn = 400;
  const std::scoped_lock lock(mutex_);
  has_one_key_ = has_one_key;
  for (size_t run = 0; run < order.groups.size(); ++run) {
    const int64_t length = order.length(run);
    buckets_[order.groups[run]].push_back(
        {writer, length, bytes * length / rows, sorted->Slice(order.begin(run), length)});
    bytes_in_memory_ += kBytesPerColumn * batch->num_columns();
  }
  bytes_in_memory_ += bytes;
  // Once some are on disk, holding many more saves little, and leaves less for examining them.
  if (bytes_in_memory_ > (file_ ? budget_.waiting / 4 : budget_.waiting)) Spill();
}

void Exchange::Spill() {
  if (!file_) file_ = std::make_shared<SpillFile>(budget_.spill_directory);
  for (std::vector<Slice>& slices : buckets_) {
    CallingThread::Checkpoint();
    // The slices on disk come first, and there may be very many.
    const auto first =
        std::ranges::partition_point(slices, [](const Slice& slice) { return !slice.batch; });
    for (auto slice = first; slice != slices.end(); ++slice) {
      slice->extent = file_->Write(*slice->batch);
      slice->batch = nullptr;
    }
  }
  bytes_in_memory_ = 0;
}

void Exchange::Discard(int64_t writer) {
  const std::scoped_lock lock(mutex_);
  for (std::vector<Slice>& slices : buckets_) {
    std::erase_if(slices, [&](const Slice& slice) { return slice.writer == writer; });
  }
}

std::shared_ptr<const Exchange> Exchange::Only(const std::set<int64_t>& writers) {
  const auto copy = std::make_shared<Exchange>(packed_type_, budget_, level_);
  const std::scoped_lock lock(mutex_);
  copy->file_ = file_;
  copy->has_one_key_ = has_one_key_;
  for (int bucket = 0; bucket < kBuckets; ++bucket) {
    std::ranges::copy_if(buckets_[bucket], std::back_inserter(copy->buckets_[bucket]),
                         [&](const Slice& slice) { return writers.contains(slice.writer); });
  }
  return copy;
}

int64_t Exchange::partitions() const {
  constexpr uint64_t kRowsPerPartition = 1 << 14;
  uint64_t rows = 0;
  int64_t used = 0;
  for (const std::vector<Slice>& slices : buckets_) {
    used += slices.empty() ? 0 : 1;
    for (const Slice& slice : slices) rows += slice.rows;
  }
  if (used <= 1) return 1;
  return std::clamp<int64_t>(static_cast<int64_t>(std::bit_floor(rows / kRowsPerPartition)), 1,
                             kBuckets);
}

BatchPtr Exchange::KeyRange::Read(size_t batch) const {
  CallingThread::Checkpoint();
  const Slice& slice = *slices_[batch];
  return slice.batch ? slice.batch : exchange_->file_->Read(slice.extent);
}

Exchange::Cursor::Cursor(const std::shared_ptr<const Exchange>& exchange, int64_t partition,
                         int64_t growth)
    : growth_(growth) {
  const int64_t width = kBuckets / exchange->partitions();
  pending_.push_back(RangeOf(exchange, partition * width, (partition + 1) * width));
  if (pending_[0].bytes_ * growth <= exchange->budget_.each_table) return;
  pending_.clear();
  for (int64_t bucket = partition * width; bucket < (partition + 1) * width; ++bucket) {
    pending_.push_back(RangeOf(exchange, bucket, bucket + 1));
  }
}

Exchange::KeyRange Exchange::Cursor::RangeOf(const std::shared_ptr<const Exchange>& exchange,
                                             int64_t first, int64_t end) {
  KeyRange range;
  range.exchange_ = exchange;
  for (int64_t bucket = first; bucket < end; ++bucket) {
    for (const Slice& slice : exchange->buckets_[bucket]) {
      range.slices_.push_back(&slice);
      range.rows_ += slice.rows;
      range.bytes_ += slice.bytes;
    }
  }
  return range;
}

std::optional<Exchange::KeyRange> Exchange::Cursor::Next() {
  // Below this a split costs more memory in small slices than it saves.
  constexpr int64_t kLeastBytes = 1 << 16;
  constexpr int kDeepest = 3;
  while (!pending_.empty()) {
    KeyRange range = std::move(pending_.back());
    pending_.pop_back();
    if (range.rows_ == 0) continue;
    const Exchange& exchange = *range.exchange_;
    range.fits_ = range.bytes_ * growth_ <= std::max(exchange.budget_.each_table, kLeastBytes);
    // If a split did not divide them at all, the rows have one key.
    const bool undivided =
        exchange.level_ > 0 &&
        std::ranges::count_if(exchange.buckets_, [](auto& slices) { return !slices.empty(); }) == 1;
    if (range.fits_ || undivided || exchange.has_one_key_ || exchange.level_ == kDeepest)
      return range;
    Split(range);
  }
  return std::nullopt;
}

void Exchange::Cursor::Split(const KeyRange& range) {
  const Exchange& whole = *range.exchange_;
  MemoryBudget budget = whole.budget_;
  budget.waiting = budget.each_table / 2;
  const auto finer = std::make_shared<Exchange>(whole.packed_type_, budget, whole.level_ + 1);
  // Several slices at a time, or they would crumble with each split.
  std::vector<BatchPtr> gathered;
  int64_t bytes = 0;
  const auto add = [&] {
    if (gathered.empty()) return;
    finer->Add(Unwrap(arrow::ConcatenateRecordBatches(gathered)), 0);
    gathered.clear();
    bytes = 0;
  };
  for (size_t i = 0; i < range.batches(); ++i) {
    BatchPtr batch = range.Read(i);
    const bool full = bytes > std::min<int64_t>(budget.waiting / 2, 64 << 20);
    if (full || (!gathered.empty() && !batch->schema()->Equals(*gathered[0]->schema()))) add();
    bytes += range.slices_[i]->bytes;
    gathered.push_back(std::move(batch));
  }
  add();
  for (int bucket = 0; bucket < kBuckets; ++bucket) {
    pending_.push_back(RangeOf(finer, bucket, bucket + 1));
  }
}

}  // namespace parshall
