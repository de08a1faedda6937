#include "parshall/aggregate/group/sorted_rows.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "parshall/aggregate/group/key_index.h"
#include "parshall/base/calling_thread.h"
#include "parshall/types/arrow_vector.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

template <class Row>
constexpr bool kHasTexts = std::is_same_v<typename Row::value_type, Text>;
template <class Row>
constexpr Kind kFieldKind = kHasTexts<Row> ? Kind::kBinary : Kind::kBigInt;

/// The rows of a batch, whose last columns are their fields.
template <class Row>
class RowsOfBatch {
 public:
  explicit RowsOfBatch(const arrow::RecordBatch& batch) : whole_(batch.num_rows(), true) {
    int column = batch.num_columns() - static_cast<int>(fields_.size());
    for (VectorPtr& field : fields_) {
      field = DecodeFlat(batch.column_data(column++), kFieldKind<Row>);
      whole_ &= field->valid;
    }
  }

  /// The rows in which no field is null.
  const Bits& whole() const { return whole_; }
  Row operator[](int64_t row) const {
    Row values;
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = fields_[i]->template at<typename Row::value_type>(row);
    return values;
  }

 private:
  std::array<VectorPtr, std::tuple_size_v<Row>> fields_;
  Bits whole_;
};

template <class Row>
int64_t BytesOfRow(const Row& row) {
  int64_t bytes = sizeof(Row);
  if constexpr (kHasTexts<Row>) {
    for (const Text field : row) bytes += std::ssize(field);
  }
  return bytes;
}

/// One key's rows, of which only a part is in memory at a time.
template <class Row>
class MergeSorter {
 public:
  using Take = std::function<void(std::span<const Row>)>;

  explicit MergeSorter(const MemoryBudget& budget)
      : run_bytes_(std::max(budget.each_table / 2, kBlockBytes)), file_(budget.spill_directory) {}

  void Add(Row row) {
    bytes_ += BytesOfRow(row);
    if constexpr (kHasTexts<Row>) {
      for (Text& field : row) field = texts_.Keep(field);
    }
    rows_.push_back(row);
    if (bytes_ >= run_bytes_) WriteRun();
  }

  void Finish(const Take& take) {
    WriteRun();
    rows_.shrink_to_fit();
    const size_t most = std::max<int64_t>(run_bytes_ / kBlockBytes, 8);
    while (runs_.size() > most) {
      Run merged;
      Merge(most, [&](std::span<const Row> rows) { Write(rows, &merged); });
      runs_.push_back(std::move(merged));
    }
    Merge(runs_.size(), take);
  }

 private:
  static constexpr int64_t kBlockBytes = 1 << 16;
  using Run = std::deque<SpillFile::Extent>;

  struct Reading {
    Run run;
    std::optional<RowsOfBatch<Row>> block{};
    int64_t next = 0;
  };

  void WriteRun() {
    if (rows_.empty()) return;
    RadixSort(std::span(rows_), std::vector<Row>(rows_.size()).data());
    Write(rows_, &runs_.emplace_back());
    rows_.clear();
    texts_ = NoTexts();
    bytes_ = 0;
  }

  void Write(std::span<const Row> rows, Run* run) {
    while (!rows.empty()) {
      int64_t count = 0;
      for (int64_t bytes = 0; bytes < kBlockBytes && count < std::ssize(rows);)
        bytes += BytesOfRow(rows[count++]);
      arrow::FieldVector fields;
      Arrays columns;
      for (size_t i = 0; i < rows[0].size(); ++i) {
        Vector field(Bits(count, true));
        std::ranges::transform(rows.first(count), field.Allocate<typename Row::value_type>(),
                               [i](const Row& row) { return row[i]; });
        columns.push_back(ToArrow(field, kFieldKind<Row>));
        fields.push_back(arrow::field("field", columns.back()->type));
      }
      run->push_back(file_.Write(*arrow::RecordBatch::Make(arrow::schema(fields), count, columns)));
      rows = rows.subspan(count);
    }
  }

  /// Merges the first runs, and drops them.
  void Merge(size_t count, const Take& take) {
    using Head = std::pair<Row, Reading*>;
    const auto later = [](const Head& a, const Head& b) { return b.first < a.first; };
    std::deque<Reading> readings;
    std::vector<Head> heads;
    std::vector<Row> merged;
    // The merged rows may point into blocks that have ended.
    std::vector<RowsOfBatch<Row>> ended;
    const auto advance = [&](Reading& reading) {
      if (!reading.block || reading.next == reading.block->whole().size()) {
        if (reading.block) ended.push_back(std::move(*reading.block));
        if (reading.run.empty()) return;
        reading.block.emplace(*file_.Read(reading.run.front()));
        reading.run.pop_front();
        reading.next = 0;
      }
      heads.emplace_back((*reading.block)[reading.next++], &reading);
      std::ranges::push_heap(heads, later);
    };
    for (size_t i = 0; i < count; ++i, runs_.pop_front())
      advance(readings.emplace_back(Reading{std::move(runs_.front())}));
    for (int64_t bytes = 0; !heads.empty();) {
      std::ranges::pop_heap(heads, later);
      const Head head = heads.back();
      heads.pop_back();
      merged.push_back(head.first);
      bytes += BytesOfRow(head.first);
      advance(*head.second);
      if (bytes < kBlockBytes && !heads.empty()) continue;
      CallingThread::Checkpoint();
      take(merged);
      merged.clear();
      ended.clear();
      bytes = 0;
    }
  }

  /// Only an owner of memory. Its size sets that of its blocks.
  static Vector NoTexts() { return Vector(Bits(1 << 12, false)); }

  int64_t run_bytes_;
  SpillFile file_;
  std::deque<Run> runs_;
  std::vector<Row> rows_;
  Vector texts_ = NoTexts();
  int64_t bytes_ = 0;
};

/// The keys of one range, and the rows of each.
template <class Row>
class SortedRange {
 public:
  SortedRange(const Exchange& exchange, const Exchange::KeyRange& range)
      : exchange_(exchange), range_(range), index_(KeyIndex::For(exchange.packed_type())) {}

  void ReadInto(SortedReader<Row>& reader) {
    std::vector<Batch> batches;
    for (size_t i = 0; i < range_.batches(); ++i) {
      Batch batch = Read(i);
      Count(batch);
      if (range_.fits()) batches.push_back(std::move(batch));
    }
    const Vector keys = index_->Keys(0, index_->size());
    reader.BeginKeys(keys);
    range_.fits() ? SortInMemory(batches, reader) : SortOnDisk(reader);
    reader.EndKeys();
  }

 private:
  struct Batch {
    RowsOfBatch<Row> rows;
    /// Empty if all have the first key.
    std::vector<uint32_t> keys{};
  };

  struct Counts {
    int64_t rows = 0;
    int64_t null_rows = 0;
  };

  Batch Read(size_t number) {
    const BatchPtr read = range_.Read(number);
    Batch batch{RowsOfBatch<Row>(*read)};
    const Type& type = exchange_.packed_type();
    if (read->column_data(0)->type->id() != arrow::Type::NA) {
      index_->Assign(*DecodeFlat(read->column_data(0), type), &batch.keys);
    } else if (std::vector<uint32_t> first; index_->size() == 0) {
      index_->Assign(Repeat(int64_t{0}, type, 1), &first);
    }
    return batch;
  }

  void Count(const Batch& batch) {
    counts_.resize(index_->size());
    const Bits& whole = batch.rows.whole();
    if (batch.keys.empty()) {
      counts_[0].rows += whole.Count();
      counts_[0].null_rows += whole.size() - whole.Count();
    }
    for (int64_t row = 0; row < std::ssize(batch.keys); ++row) {
      Counts& of_key = counts_[batch.keys[row]];
      ++(whole[row] ? of_key.rows : of_key.null_rows);
    }
  }

  void SortInMemory(const std::vector<Batch>& batches, SortedReader<Row>& reader) const {
    Vector memory;
    const auto room = [&](int64_t rows) {
      return static_cast<Row*>(memory.Reserve(rows * int64_t{sizeof(Row)}));
    };
    std::vector<Row*> ends;
    ends.reserve(counts_.size());
    Row* next = room(range_.rows());
    for (const Counts& of_key : counts_) ends.push_back(std::exchange(next, next + of_key.rows));
    for (const Batch& batch : batches) {
      if (batch.keys.empty()) {
        Row* end = ends[0];
        batch.rows.whole().ForEach([&](int64_t row) { *end++ = batch.rows[row]; });
        ends[0] = end;
      } else {
        batch.rows.whole().ForEach(
            [&](int64_t row) { *ends[batch.keys[row]]++ = batch.rows[row]; });
      }
    }
    Row* spare = room(std::ranges::max(counts_, {}, &Counts::rows).rows);
    for (int64_t key = 0; key < std::ssize(counts_); ++key) {
      const std::span<Row> rows(ends[key] - counts_[key].rows, ends[key]);
      reader.Begin(key, counts_[key].rows, counts_[key].null_rows);
      RadixSort(rows, spare, reader.needed());
      reader.Take(rows);
      reader.End();
    }
  }

  /// A range that cannot be divided has one key, or very few.
  void SortOnDisk(SortedReader<Row>& reader) {
    for (int64_t key = 0; key < std::ssize(counts_); ++key) {
      MergeSorter<Row> sorter(exchange_.budget());
      for (size_t i = 0; i < range_.batches(); ++i) {
        const Batch batch = Read(i);
        batch.rows.whole().ForEach([&](int64_t row) {
          if (batch.keys.empty() || batch.keys[row] == key) sorter.Add(batch.rows[row]);
        });
      }
      reader.Begin(key, counts_[key].rows, counts_[key].null_rows);
      sorter.Finish([&](std::span<const Row> rows) { reader.Take(rows); });
      reader.End();
    }
  }

  const Exchange& exchange_;
  const Exchange::KeyRange& range_;
  std::unique_ptr<KeyIndex> index_;
  std::vector<Counts> counts_;
};

}  // namespace

template <class Row>
void ReadSorted(const std::shared_ptr<const Exchange>& exchange, int64_t partition,
                SortedReader<Row>& reader) {
  // The batches, the rows, their spare copy, and an index of keys that may be as many.
  constexpr int64_t kGrowth = 6;
  Exchange::Cursor cursor(exchange, partition, kGrowth);
  while (const std::optional<Exchange::KeyRange> range = cursor.Next())
    SortedRange<Row>(*exchange, *range).ReadInto(reader);
}

using SharedExchange = std::shared_ptr<const Exchange>;
template void ReadSorted(const SharedExchange&, int64_t, SortedReader<SortRow<int64_t, 1>>&);
template void ReadSorted(const SharedExchange&, int64_t, SortedReader<SortRow<int64_t, 2>>&);
template void ReadSorted(const SharedExchange&, int64_t, SortedReader<SortRow<Text, 1>>&);
template void ReadSorted(const SharedExchange&, int64_t, SortedReader<SortRow<Text, 2>>&);

}  // namespace parshall
