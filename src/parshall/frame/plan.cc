#include "parshall/frame/plan.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>

#include "parshall/base/strings.h"
#include "parshall/types/to_arrow.h"

namespace parshall {

Wanted AllOf(size_t columns) {
  Wanted all;
  while (all.size() < columns) all.insert(all.end(), static_cast<int>(all.size()));
  return all;
}

std::string Plan::Describe() const {
  constexpr size_t kWidestIndent = 40;
  std::string text;
  size_t indent = 0;
  for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
    for (const std::string& line : (*step)->Describe()) {
      text += Concat(std::string(indent, ' '), line, "\n");
      indent = std::min(indent + 2, kWidestIndent);
    }
  }
  return text;
}

BatchPtr ToRecordBatch(const FrameBatch& batch, const std::shared_ptr<arrow::Schema>& schema) {
  Arrays columns;
  for (const auto& field : schema->fields()) {
    columns.push_back(Conform(batch.columns[columns.size()], field->type()));
  }
  return arrow::RecordBatch::Make(schema, batch.rows, std::move(columns));
}

}  // namespace parshall
