#include "parshall/quarantine/key_join.h"

#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <mutex>
#include <optional>
#include <string_view>
#include <utility>

#include "parshall/aggregate/group/key_index.h"
#include "parshall/base/arrow_status.h"
#include "parshall/run/scheduler.h"

namespace parshall {
namespace {

/// One thread's rows for one test, each as its key's identity and its packed position.
class KeyedRows {
 public:
  /// They go to the same exchange as the failing keys, and after them.
  explicit KeyedRows(KeyShare failing) : share_(std::move(failing)) {}

  void Add(std::string_view identity, int64_t position) {
    Require(identities_.Append(identity));
    Require(positions_.Append(position));
    if (identities_.value_data_length() + 12 * positions_.length() >= KeyShare::kBatchBytes) Send();
  }

  const KeyShare& Send() {
    const int64_t rows = positions_.length();
    if (rows == 0) return share_;
    share_.Add(arrow::RecordBatch::Make(
        arrow::schema({{"key", arrow::binary()}, {"position", arrow::int64()}}), rows,
        {Unwrap(identities_.Finish()), Unwrap(positions_.Finish())}));
    return share_;
  }

 private:
  KeyShare share_;
  arrow::BinaryBuilder identities_;
  arrow::Int64Builder positions_;
};

/// By worker, then by test.
using KeyedRowsOfWorkers = std::vector<std::vector<std::unique_ptr<KeyedRows>>>;

class KeyReadingTask final : public Task {
 public:
  KeyReadingTask(const Source& source, int64_t partition, const RowMarker& marker,
                 KeyedRowsOfWorkers& rows)
      : source_(source), marker_(marker), rows_(rows), next_{.partition = partition} {}

  void Work(int worker) override {
    const std::vector<int>& wanted = marker_.columns();
    Arrays columns(wanted.empty() ? 0 : wanted.back() + 1);
    RowPosition first;
    while (const std::optional<Batch> batch = Next(&first)) {
      CallingThread::Checkpoint();
      for (size_t i = 0; i < wanted.size(); ++i) columns[wanted[i]] = batch->columns[i];
      const int64_t start = first.Packed();
      marker_.VisitKeys(columns, batch->rows, [&](size_t test, int64_t row, std::string_view key) {
        rows_[worker][test]->Add(key, start + row);
      });
    }
  }

  void Commit() override {}

 private:
  /// Only the order of these calls says which batch follows which.
  std::optional<Batch> Next(RowPosition* first) {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(ended_, true)) return std::nullopt;
    if (!reader_) reader_ = source_.Open(next_.partition, marker_.columns());
    std::optional<Batch> batch = reader_->Next();
    ended_ = !batch;
    *first = next_;
    if (batch) next_.row += batch->rows;
    return batch;
  }

  const Source& source_;
  const RowMarker& marker_;
  KeyedRowsOfWorkers& rows_;
  std::mutex mutex_;
  std::unique_ptr<PartitionReader> reader_;
  RowPosition next_;
  bool ended_ = false;
};

class KeyMatchingTask final : public Task {
 public:
  KeyMatchingTask(std::shared_ptr<const Exchange> keys, int64_t partition, RowSet::Builder& found)
      : keys_(std::move(keys)), partition_(partition), found_(found) {}

  void Work(int /*worker*/) override {
    // An index takes several times the bytes of its keys.
    constexpr int64_t kGrowth = 4;
    Exchange::Cursor cursor(keys_, partition_, kGrowth);
    while (const std::optional<Exchange::KeyRange> range = cursor.Next()) Match(*range);
    found_.Add(matched_);
  }

  void Commit() override {}

 private:
  /// An exchange keeps the order of each key's rows, so a failing key comes before its rows.
  void Match(const Exchange::KeyRange& range) {
    const std::unique_ptr<KeyIndex> index = KeyIndex::For(Kind::kBinary);
    std::vector<uint32_t> ids;
    std::vector<uint8_t> fails;
    for (size_t i = 0; i < range.batches(); ++i) {
      const BatchPtr batch = range.Read(i);
      index->Assign(*DecodeFlat(batch->column_data(0), Kind::kBinary), &ids);
      fails.resize(index->size());
      if (batch->num_columns() == 1) {
        for (const uint32_t id : ids) fails[id] = 1;
        continue;
      }
      const auto* positions = batch->column_data(1)->GetValues<int64_t>(1);
      for (size_t row = 0; row < ids.size(); ++row) {
        if (fails[ids[row]] != 0) matched_.push_back(positions[row]);
      }
      if (8 * std::ssize(matched_) >= KeyShare::kBatchBytes)
        found_.Add(std::exchange(matched_, {}));
    }
  }

  std::shared_ptr<const Exchange> keys_;
  int64_t partition_;
  RowSet::Builder& found_;
  std::vector<int64_t> matched_;
};

std::shared_ptr<const RowSet> MatchedRows(const KeyShare& keys_and_rows, int threads,
                                          const std::function<void()>& poll) {
  const std::shared_ptr<const Exchange> exchange = keys_and_rows.Gather();
  RowSet::Builder found(keys_and_rows.budget());
  const auto start = [&](int64_t partition, int) {
    return std::make_unique<KeyMatchingTask>(exchange, partition, found);
  };
  Scheduler({.partitions = exchange->partitions(), .start = start}, threads, poll).Wait();
  return found.Finish(poll);
}

}  // namespace

std::vector<std::shared_ptr<const RowSet>> RowsWithKeys(const Source& source,
                                                        const RowMarker& marker,
                                                        std::vector<FailingKeys> failing,
                                                        const RunOptions& options) {
  const int threads = ThreadsFor(options.threads);
  const std::function<void()> poll = PollFor(options);
  KeyedRowsOfWorkers rows(threads);
  for (auto& of_worker : rows) {
    for (FailingKeys& keys : failing)
      of_worker.push_back(std::make_unique<KeyedRows>(keys.Batches()));
  }
  const auto start = [&](int64_t partition, int) {
    return std::make_unique<KeyReadingTask>(source, partition, marker, rows);
  };
  Scheduler({.partitions = source.partitions(), .start = start, .shared = true}, threads, poll)
      .Wait();
  std::vector<std::shared_ptr<const RowSet>> found;
  for (size_t test = 0; test < failing.size(); ++test) {
    KeyShare all = failing[test].Batches();
    for (const auto& of_worker : rows) all.Adopt(of_worker[test]->Send());
    found.push_back(MatchedRows(all, threads, poll));
  }
  return found;
}

}  // namespace parshall
