#include "parshall/quarantine/row_set.h"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/bit_util.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "parshall/base/error.h"

namespace parshall {
namespace {

constexpr int64_t kRowsInBitmap = 1 << 16;

template <class T>
ArrayPtr ArrayOfValues(const ArrowTypePtr& type, int64_t length, std::vector<T> values) {
  return arrow::ArrayData::Make(type, length,
                                {nullptr, arrow::Buffer::FromVector(std::move(values))}, 0);
}

BatchPtr BitmapOf(const std::vector<uint16_t>& offsets) {
  std::vector<uint8_t> bitmap(kRowsInBitmap / 8);
  for (const uint16_t offset : offsets) arrow::bit_util::SetBit(bitmap.data(), offset);
  return arrow::RecordBatch::Make(
      arrow::schema({arrow::field("held", arrow::boolean())}), kRowsInBitmap,
      Arrays{ArrayOfValues(arrow::boolean(), kRowsInBitmap, std::move(bitmap))});
}

}  // namespace

int64_t RowPosition::Packed() const {
  constexpr int kRowBits = 36;
  if (row >> kRowBits != 0 || partition >> (63 - kRowBits) != 0) {
    throw Error(ErrorKind::kInternal, "there are too many rows in one file, or files, to split");
  }
  return partition << kRowBits | row;
}

RowSet::Builder::Builder(const MemoryBudget& budget)
    : exchange_(std::make_shared<Exchange>(Kind::kBigInt, budget)),
      set_(std::make_shared<RowSet>(budget.spill_directory)) {}

void RowSet::Builder::Add(const std::vector<int64_t>& rows) {
  if (rows.empty()) return;
  std::vector<int64_t> numbers(rows.size());
  std::vector<uint16_t> offsets(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    numbers[i] = rows[i] / kRowsInBitmap;
    offsets[i] = static_cast<uint16_t>(rows[i] % kRowsInBitmap);
  }
  const int64_t count = std::ssize(rows);
  exchange_->Add(
      arrow::RecordBatch::Make(
          arrow::schema({{"bitmap", arrow::int64()}, {"offset", arrow::uint16()}}), count,
          Arrays{ArrayOfValues(arrow::int64(), count, std::move(numbers)),
                 ArrayOfValues(arrow::uint16(), count, std::move(offsets))}),
      0);
}

std::shared_ptr<const RowSet> RowSet::Builder::Finish(const std::function<void()>& poll) {
  for (int64_t partition = 0, end = exchange_->partitions(); partition < end; ++partition) {
    Exchange::Cursor cursor(exchange_, partition, /*growth=*/1);
    while (const std::optional<Exchange::KeyRange> range = cursor.Next()) {
      poll();
      std::unordered_map<int64_t, std::vector<uint16_t>> by_bitmap;
      for (size_t i = 0; i < range->batches(); ++i) {
        const BatchPtr batch = range->Read(i);
        const auto* numbers = batch->column_data(0)->GetValues<int64_t>(1);
        const auto* offsets = batch->column_data(1)->GetValues<uint16_t>(1);
        for (int64_t row = 0; row < batch->num_rows(); ++row)
          by_bitmap[numbers[row]].push_back(offsets[row]);
      }
      for (const auto& [number, offsets] : by_bitmap)
        set_->bitmaps_[number] = set_->file_.Write(*BitmapOf(offsets));
    }
  }
  return set_;
}

Bits RowSet::Among(const RowPosition& first, int64_t rows) const {
  Bits held(rows, false);
  const int64_t start = first.Packed();
  for (int64_t row = 0; row < rows;) {
    const int64_t offset = (start + row) % kRowsInBitmap;
    const int64_t length = std::min(rows - row, kRowsInBitmap - offset);
    if (const auto found = bitmaps_.find((start + row) / kRowsInBitmap); found != bitmaps_.end()) {
      const BatchPtr batch = file_.Read(found->second);
      const uint8_t* bitmap = batch->column_data(0)->buffers[1]->data();
      for (int64_t i = 0; i < length; ++i) {
        if (arrow::bit_util::GetBit(bitmap, offset + i)) held.Set(row + i);
      }
    }
    row += length;
  }
  return held;
}

}  // namespace parshall
