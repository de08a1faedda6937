#include "frame_support.h"

#include <arrow/array/array_base.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/scalar.h>

#include <algorithm>

#include "parshall/base/arrow_status.h"
#include "parshall/base/strings.h"

namespace parshall::testing {

Frame Range(const Session& session, int64_t rows, int64_t keys, int64_t partitions) {
  arrow::Int64Builder ids;
  arrow::Int64Builder groups;
  for (int64_t id = 0; id < rows; ++id) {
    Require(ids.Append(id));
    Require(groups.Append(id % keys));
  }
  const auto schema =
      arrow::schema({arrow::field("id", arrow::int64()), arrow::field("k", arrow::int64())});
  const auto table = arrow::Table::Make(schema, {Unwrap(ids.Finish()), Unwrap(groups.Finish())});
  return session.Load(Data::FromTable(table), partitions);
}

std::vector<std::string> SortedRows(const Frame& frame) {
  const BatchPtr batch = Unwrap(frame.ToTable()->CombineChunksToBatch());
  std::vector<std::string> rows;
  for (int64_t row = 0; row < batch->num_rows(); ++row) {
    std::vector<std::string> values;
    for (const auto& column : batch->columns()) {
      values.push_back(Unwrap(column->GetScalar(row))->ToString());
    }
    rows.push_back(Join(values, " "));
  }
  std::ranges::sort(rows);
  return rows;
}

}  // namespace parshall::testing
