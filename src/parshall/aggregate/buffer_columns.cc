#include "parshall/aggregate/buffer_columns.h"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/type.h>

namespace parshall::internal {
namespace {

using Form = BufferColumn::Form;

ArrowTypePtr TypeOf(const std::vector<BufferColumn>& columns) {
  arrow::FieldVector fields;
  for (const BufferColumn& column : columns) {
    ArrowTypePtr type = arrow::large_binary();
    if (column.form == Form::kInt64) type = arrow::int64();
    if (column.form == Form::kDouble) type = arrow::float64();
    if (column.form == Form::kFixedBytes) type = arrow::fixed_size_binary(column.width);
    fields.push_back(arrow::field(column.name, type));
  }
  return arrow::struct_(fields);
}

}  // namespace

ArrayPtr ColumnsToArrow(std::vector<BufferColumn> columns, int64_t rows) {
  const ArrowTypePtr type = TypeOf(columns);
  Arrays children;
  for (BufferColumn& column : columns) {
    arrow::BufferVector buffers = {nullptr};
    if (column.form == Form::kBytes) {
      buffers.push_back(arrow::Buffer::FromVector(std::move(column.offsets)));
    }
    buffers.push_back(arrow::Buffer::FromString(std::move(column.bytes)));
    const ArrowTypePtr& field = type->field(static_cast<int>(children.size()))->type();
    children.push_back(arrow::ArrayData::Make(field, rows, std::move(buffers), 0));
  }
  return arrow::ArrayData::Make(type, rows, {nullptr}, std::move(children), 0);
}

void ViewColumns(const arrow::ArrayData& array, std::vector<BufferColumn>* columns) {
  if (!array.type->Equals(*TypeOf(*columns)) || array.length == 0) DamagedBuffer();
  for (size_t i = 0; i < columns->size(); ++i) {
    BufferColumn& column = (*columns)[i];
    const arrow::ArrayData& child = *array.child_data[i];
    const int64_t first = array.offset + child.offset;
    if (column.form == Form::kBytes) {
      column.stored_offsets = child.GetValues<int64_t>(1, first);
      column.stored = child.GetValues<char>(2, 0);
    } else {
      column.stored = child.GetValues<char>(1, first * column.width);
    }
  }
}

}  // namespace parshall::internal
