#include "parshall/aggregate/group/table.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>

#include "parshall/base/calling_thread.h"
#include "parshall/types/arrow_vector.h"
#include "parshall/types/to_arrow.h"

namespace parshall {

GroupTable::GroupTable(Type packed_type, const std::vector<Measure>& measures,
                       std::vector<size_t> chosen)
    : packed_type_(std::move(packed_type)),
      measures_(measures),
      chosen_(std::move(chosen)),
      buffers_(measures.size()) {
  Clear();
}

void GroupTable::Clear() {
  index_ = KeyIndex::For(packed_type_);
  for (const size_t measure : chosen_) buffers_[measure] = measures_[measure].aggregator();
}

void GroupTable::Assign(const Vector& keys) {
  const int64_t before = groups();
  index_->Assign(keys, &ids_);
  if (groups() == before) return;
  for (const size_t measure : chosen_) buffers_[measure]->Resize(groups());
}

void GroupTable::AddOnlyGroup() {
  if (groups() == 0) Assign(Repeat(int64_t{0}, packed_type_, 1));
  ids_.clear();
}

void GroupTable::Reduce(const Vector* keys, Evaluator& evaluator, const RowOrigin& origin) {
  keys != nullptr ? Assign(*keys) : AddOnlyGroup();
  for (const size_t measure : chosen_) {
    Rows rows(evaluator, origin, measures_[measure].args, measures_[measure].filter);
    buffers_[measure]->Reduce(rows, ids_);
  }
}

void GroupTable::Merge(const arrow::RecordBatch& saved) {
  Assign(*DecodeFlat(saved.column_data(0), packed_type_));
  for (int column = 1; column < saved.num_columns(); ++column) {
    buffers_[std::stoul(saved.column_name(column))]->Merge(saved.column_data(column), ids_);
  }
}

BatchPtr GroupTable::Save(int64_t first, int64_t count) {
  Arrays columns = {ToArrow(Keys(first, count), packed_type_)};
  arrow::FieldVector fields = {arrow::field("key", columns[0]->type)};
  for (const size_t measure : chosen_) {
    columns.push_back(buffers_[measure]->Save(first, count));
    fields.push_back(arrow::field(std::to_string(measure), columns.back()->type));
  }
  return arrow::RecordBatch::Make(arrow::schema(fields), count, std::move(columns));
}

void GroupTable::Flush(Exchange& exchange, int64_t writer) {
  if (groups() == 0) return;
  constexpr int64_t kBytesAtOnce = 8 << 20;
  const int64_t step = std::max<int64_t>(1, kBytesAtOnce / (Bytes() / groups() + 1));
  for (int64_t first = 0; first < groups(); first += step) {
    CallingThread::Checkpoint();
    exchange.Add(Save(first, std::min(step, groups() - first)), writer);
  }
  Clear();
}

int64_t GroupTable::Bytes() {
  int64_t bytes = index_->Bytes();
  for (const size_t measure : chosen_) bytes += buffers_[measure]->Bytes();
  return bytes;
}

}  // namespace parshall
