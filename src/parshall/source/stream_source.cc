#include "parshall/source/stream_source.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "parshall/base/alignment.h"
#include "parshall/base/arrow_status.h"
#include "parshall/base/calling_thread.h"
#include "parshall/base/strings.h"
#include "parshall/source/opener.h"
#include "parshall/source/pandas_index.h"
#include "parshall/source/stored_form.h"
#include "parshall/source/unreadable.h"
#include "parshall/types/arrow_types.h"

namespace parshall {
namespace {

struct Streams {
  OpenColumns open;
  /// Null if only a stream shows it. Such a stream has all the fields, whichever are wanted.
  std::shared_ptr<arrow::Schema> schema;
  bool verify_restart = false;
};

class StreamSource final : public Source {
 public:
  /// With `keep_first`, the stream that is opened for its schema serves the first scan.
  StreamSource(Streams streams, bool keep_first, bool to_write_back)
      : streams_(std::move(streams)),
        unread_(streams_.schema ? nullptr : streams_.open({})),
        arrow_schema_(streams_.schema ? streams_.schema : unread_->schema()) {
    const PandasIndex index(arrow_schema_->metadata().get());
    if (to_write_back && !index.unnamed.empty())
      form_.metadata = arrow::key_value_metadata({"pandas"}, {index.description});
    for (int position = 0; position < arrow_schema_->num_fields(); ++position) {
      const arrow::Field& field = *arrow_schema_->field(position);
      const bool is_index = index.unnamed.contains(field.name());
      if (is_index && !to_write_back) continue;
      positions_.push_back(position);
      types_.push_back(WithExtensions(field));
      schema_.push_back({field.name(), ColumnType(*types_.back())});
      if (is_index) MarkAsCarriedIndex(schema_.back());
    }
    if (!keep_first) unread_ = nullptr;
  }

  const Schema& schema() const override { return schema_; }
  std::shared_ptr<arrow::DataType> arrow_type(int column) const override { return types_[column]; }
  int64_t partitions() const override { return 1; }
  std::string Describe() const override { return "an Arrow stream"; }
  StoredForm stored_form() const override { return form_; }

  std::unique_ptr<PartitionReader> Open(int64_t, const std::vector<int>& columns) const override {
    RequireReadable(schema_, columns);
    std::unique_lock lock(mutex_);
    std::shared_ptr<arrow::RecordBatchReader> stream = std::exchange(unread_, nullptr);
    lock.unlock();
    const bool again = !stream;
    std::vector<int> positions = columns;
    for (int& column : positions) column = positions_[column];
    if (again) CallingThread::Run([&] { stream = streams_.open(positions); });
    std::shared_ptr<arrow::Schema> expected = arrow_schema_;
    if (streams_.schema) {
      arrow::FieldVector fields;
      for (const int position : positions) fields.push_back(arrow_schema_->field(position));
      expected = arrow::schema(fields);
      std::iota(positions.begin(), positions.end(), 0);
    }
    const auto pull = [this, stream, expected, again, rows = int64_t{0}]() mutable {
      std::shared_ptr<arrow::RecordBatch> batch;
      CallingThread::Run([&] { batch = Unwrap(stream->Next(), "the stream failed"); });
      if (batch && !batch->schema()->Equals(*expected)) {
        throw Error(ErrorKind::kData, "a batch of the stream does not have the stream's schema");
      }
      if (streams_.verify_restart && batch && rows == 0) CheckStart(batch, again);
      if (batch) rows += batch->num_rows();
      if (streams_.verify_restart && !batch) CheckLength(rows, again);
      return batch;
    };
    return std::make_unique<SlicingReader>(pull, positions);
  }

 private:
  /// If no reading has reached the end, only its first row can show that a stream has started
  /// again.
  void CheckStart(const BatchPtr& batch, bool again) const {
    if (batch->num_rows() == 0) return;
    const std::string row = batch->Slice(0, 1)->ToString();
    const std::scoped_lock lock(mutex_);
    if (!again) first_row_ = row;
    if (first_length_ || !first_row_ || row == *first_row_) return;
    throw Error(ErrorKind::kData,
                "read again, the stream began with another row, so it seems to be readable only "
                "once; pass a table or a path");
  }

  /// A stream that cannot start again just looks shorter, which must not pass for its data.
  void CheckLength(int64_t rows, bool again) const {
    const std::scoped_lock lock(mutex_);
    if (!again) first_length_ = rows;
    if (again && (first_length_ ? rows != *first_length_ : rows == 0)) {
      throw Error(ErrorKind::kData,
                  Concat("read again, the stream gave ", Counted(rows, "row"),
                         ", so it seems to be readable only once; pass a table or a path"));
    }
  }

  Streams streams_;
  mutable std::mutex mutex_;
  /// Opened for its schema, and kept for the first scan.
  mutable std::shared_ptr<arrow::RecordBatchReader> unread_;
  mutable std::optional<std::string> first_row_;
  mutable std::optional<int64_t> first_length_;
  std::shared_ptr<arrow::Schema> arrow_schema_;
  Schema schema_;
  StoredForm form_;
  /// Each column's type, and its position in the stream.
  std::vector<ArrowTypePtr> types_;
  std::vector<int> positions_;
};

class StreamOpener final : public Opener {
 public:
  explicit StreamOpener(Streams streams) : streams_(std::move(streams)) {}

  std::shared_ptr<Source> Open(const OpenRequest& request) const override {
    // A frame may be kept for long, and an open stream may hold a database's connection.
    return std::make_shared<StreamSource>(
        streams_, streams_.verify_restart || request.inspection == Inspection::kFirstRows,
        request.to_write_back);
  }
  bool is_stream() const override { return true; }

 private:
  Streams streams_;
};

}  // namespace

Data DataOfStreams(OpenStream open, bool verify_restart) {
  const auto whole = [open = std::move(open)](const std::vector<int>&) { return open(); };
  return Data(std::make_shared<StreamOpener>(Streams{whole, nullptr, verify_restart}));
}

Data DataOfStreams(std::shared_ptr<arrow::Schema> schema, OpenColumns open) {
  return Data(std::make_shared<StreamOpener>(Streams{std::move(open), std::move(schema)}));
}

std::optional<Batch> SlicingReader::Next() {
  const std::scoped_lock lock(mutex_);
  while (!current_ || offset_ == current_->num_rows()) {
    if (!pull_) return std::nullopt;
    // Left unset at the end and after a failure, so that no other thread pulls again.
    Pull pull = std::exchange(pull_, nullptr);
    current_ = nullptr;
    const BatchPtr pulled = pull();
    if (!pulled) return std::nullopt;
    arrow::FieldVector fields;
    Arrays arrays;
    for (const int column : columns_) {
      fields.push_back(pulled->schema()->field(column));
      arrays.push_back(Aligned(pulled->column_data(column)));
    }
    current_ = arrow::RecordBatch::Make(arrow::schema(fields), pulled->num_rows(), arrays);
    offset_ = 0;
    pull_ = std::move(pull);
  }
  Batch batch{.rows = std::min(BatchRows(columns_.size()), current_->num_rows() - offset_),
              .first_row = rows_};
  for (const ArrayPtr& column : current_->column_data()) {
    batch.columns.push_back(column->Slice(offset_, batch.rows));
  }
  offset_ += batch.rows;
  rows_ += batch.rows;
  return batch;
}

}  // namespace parshall
