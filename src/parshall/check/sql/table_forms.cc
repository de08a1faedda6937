#include "parshall/check/sql/table_forms.h"

#include <arrow/type.h>

#include <utility>

#include "parshall/base/error.h"
#include "parshall/check/sql/typed_cells.h"

namespace parshall {

void TableForms::Find(const Source& source, const std::map<int, CellCounts>& columns,
                      const ReadColumns& read) {
  const Schema& schema = source.schema();
  std::map<int, CellSurvey> surveys;
  std::vector<int> surveyed;
  for (const auto& [column, cells] : columns) {
    surveys.emplace(column, schema[column]);
    if (CellSurvey::IsNeeded(schema[column].type, cells)) surveyed.push_back(column);
  }
  read(source, surveyed, [&](const Batch& batch) {
    for (size_t i = 0; i < surveyed.size(); ++i) {
      CellSurvey& survey = surveys.at(surveyed[i]);
      const bool is_nested = schema[surveyed[i]].type.is_opaque();
      const VectorPtr cells = DecodeFlat(batch.columns[i], Kind::kString);
      cells->valid.ForEach([&](int64_t row) {
        is_nested ? survey.AddNested(cells->at<Text>(row)) : survey.AddCell(cells->at<Text>(row));
      });
    }
  });
  for (const auto& [column, cells] : columns) {
    try {
      CellForm form = surveys.at(column).FormOf(schema[column].type, cells);
      const arrow::Type::type id = form.type->id();
      const bool is_of_text =
          id == arrow::Type::STRING || id == arrow::Type::TIME64 || id == arrow::Type::DURATION;
      if (!is_of_text && cells[CellShape::kText] > 0) with_misfits_.insert(column);
      forms_.emplace(column, std::move(form));
    } catch (const Error&) {
      formless_[column] = std::current_exception();
    }
  }
}

std::map<int, CellForm> TableForms::Of(const std::vector<int>& columns) const {
  std::map<int, CellForm> forms;
  for (const int column : columns) {
    if (const auto known = forms_.find(column); known != forms_.end()) forms.insert(*known);
  }
  return forms;
}

Refusals TableForms::MisfitsIn(std::shared_ptr<const Source> rows, const std::vector<int>& columns,
                               const ReadColumns& read) const {
  std::vector<int> texts = columns;
  std::erase_if(texts, [&](int column) { return !forms_.contains(column); });
  Refusals misfits;
  const auto note = [&](int column, const auto& error) { misfits.emplace(column, error); };
  read(*WithTypedCells(std::move(rows), Of(texts), note), texts, [](const Batch&) {});
  return misfits;
}

}  // namespace parshall
