#include "parshall/source/source_stream.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>

#include <algorithm>
#include <utility>

#include "parshall/base/arrow_status.h"
#include "parshall/expr/cells/cells.h"
#include "parshall/source/pandas_index.h"
#include "parshall/types/text_traits.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

class SourceStream final : public arrow::RecordBatchReader {
 public:
  SourceStream(std::shared_ptr<const Source> source, std::vector<Type> cell_types,
               StreamEvents events, const std::optional<std::vector<int>>& wanted)
      : source_(std::move(source)), cell_types_(std::move(cell_types)), events_(std::move(events)) {
    arrow::FieldVector fields;
    for (int column = 0; column < std::ssize(source_->schema()); ++column) {
      const Field& field = source_->schema()[column];
      if (IsCarriedIndex(field) || (wanted && !std::ranges::binary_search(*wanted, column)))
        continue;
      columns_.push_back(column);
      fields.push_back(arrow::field(field.name, field.type.is_guessed()
                                                    ? TypeToArrow(cell_types_[column])
                                                    : source_->arrow_type(column)));
    }
    schema_ = arrow::schema(fields);
  }

  std::shared_ptr<arrow::Schema> schema() const override { return schema_; }

  arrow::Status ReadNext(std::shared_ptr<arrow::RecordBatch>* out) override {
    if (!status_.ok()) return status_;
    try {
      *out = Read();
    } catch (const std::exception& error) {
      if (events_.on_error) events_.on_error(std::current_exception());
      status_ = arrow::Status::Invalid(error.what());
    } catch (...) {
      if (!events_.on_error) throw;
      events_.on_error(std::current_exception());
      status_ = arrow::Status::Invalid("the run was stopped");
    }
    return status_;
  }

 private:
  std::shared_ptr<arrow::RecordBatch> Read() {
    if (!std::exchange(started_, true)) events_.on_first_read();
    while (reader_ || next_partition_ < source_->partitions()) {
      if (!reader_) reader_ = source_->Open(next_partition_++, columns_);
      std::optional<Batch> batch = reader_->Next();
      if (!batch) {
        reader_ = nullptr;
        continue;
      }
      for (int i = 0; i < std::ssize(columns_); ++i)
        batch->columns[i] = Conform(batch->columns[i], i);
      rows_ += batch->rows;
      return arrow::RecordBatch::Make(schema_, batch->rows, std::move(batch->columns));
    }
    events_.on_end(rows_);
    return nullptr;
  }

  ArrayPtr Conform(const ArrayPtr& array, int position) const {
    const int column = columns_[position];
    const auto& type = schema_->field(position)->type();
    if (!source_->schema()[column].type.is_guessed() || array->type->id() == arrow::Type::NA) {
      return parshall::Conform(array, type);
    }
    const VectorPtr text = DecodeFlat(array, Kind::kString);
    const OpenMarks marks = TraitsOf(source_->schema()[column].type).marks;
    return ToArrow(FittingValues(*text, cell_types_[column], marks), cell_types_[column]);
  }

  std::shared_ptr<const Source> source_;
  std::vector<Type> cell_types_;
  StreamEvents events_;
  std::vector<int> columns_;
  std::shared_ptr<arrow::Schema> schema_;
  std::unique_ptr<PartitionReader> reader_;
  int64_t next_partition_ = 0;
  int64_t rows_ = 0;
  bool started_ = false;
  arrow::Status status_;
};

}  // namespace

std::shared_ptr<arrow::RecordBatchReader> StreamOf(std::shared_ptr<const Source> source,
                                                   std::vector<Type> cell_types,
                                                   StreamEvents events,
                                                   const std::optional<std::vector<int>>& columns) {
  return std::make_shared<SourceStream>(std::move(source), std::move(cell_types), std::move(events),
                                        columns);
}

}  // namespace parshall
