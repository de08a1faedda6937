#include "parshall/remote/marked_rows.h"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include "parshall/remote/worker.h"

namespace parshall::internal {

ArrayPtr MarksColumn(const Marks& marks, const RowMarker& marker) {
  const int64_t rows = marks.passed.size();
  std::vector<Placement> placements(rows, Placement::kOutside);
  marks.passed.ForEach([&](int64_t row) {
    placements[row] = marks.warned[row] ? Placement::kWarned : Placement::kClean;
  });
  marks.failed.ForEach([&](int64_t row) { placements[row] = Placement::kFailed; });
  const Arrays fields = {
      arrow::ArrayData::Make(arrow::int8(), rows,
                             {nullptr, arrow::Buffer::FromVector(std::move(placements))}),
      marker.IdsOf(marks, Bits(rows, true))};
  return arrow::ArrayData::Make(
      arrow::struct_({{"placement", fields[0]->type}, {"ids", fields[1]->type}}), rows, {nullptr},
      fields);
}

std::function<void()> MarkedRows::Take(const Batch& batch, const Marks& marks,
                                       const RowMarker& marker) {
  const BatchPtr rows = columns_.Select(batch, Bits(batch.rows, true));
  arrow::FieldVector fields = rows->schema()->fields();
  Arrays columns = rows->column_data();
  fields.push_back(arrow::field("marks", columns.emplace_back(MarksColumn(marks, marker))->type));
  return [this, marked = arrow::RecordBatch::Make(arrow::schema(fields), batch.rows, columns)] {
    if (!file_) file_ = std::make_unique<SpillFile>("");
    held_.push_back(file_->Write(*marked));
  };
}

BatchPtr MarkedRows::Next() {
  if (held_.empty()) return nullptr;
  BatchPtr batch = file_->Read(held_.front());
  held_.pop_front();
  return batch;
}

}  // namespace parshall::internal
