#include "parshall/frame/frame_rows.h"

#include <arrow/array/data.h>

#include "parshall/expr/array_of.h"
#include "parshall/types/arrow_vector.h"
#include "parshall/types/to_arrow.h"

namespace parshall {

FrameRows::FrameRows(Evaluator& evaluator, const FrameBatch& batch, int64_t offset, int64_t rows,
                     int first_input)
    : evaluator_(evaluator), batch_(batch), offset_(offset) {
  evaluator.StartBatch(rows, [&batch, offset, rows, first_input](int input) {
    const ArrayPtr& column = batch.columns[input - first_input];
    return Wrap(rows == batch.rows ? column : column->Slice(offset, rows));
  });
}

std::string FrameRows::Place(int64_t row) const {
  return batch_.place ? batch_.place(offset_ + row) : "";
}

Bits FrameRows::Where(const Expr* condition) const {
  return Rows(evaluator_, *this, {}, condition).selected();
}

ArrayPtr FrameRows::Array(const Expr* expr) const {
  if (expr->op != Op::kDecode || !expr->args[0]->input) Values({expr});
  return ArrayOf(evaluator_, expr);
}

std::vector<VectorPtr> FrameRows::Values(const Exprs& exprs, const Expr* where) const {
  Rows(evaluator_, *this, exprs, where).Present();
  std::vector<VectorPtr> values;
  values.reserve(exprs.size());
  for (const Expr* expr : exprs) values.push_back(evaluator_.Encoded(expr));
  return values;
}

void AddInputs(const Exprs& exprs, size_t width, Wanted* inputs) {
  Walk(exprs, [&](const Expr* expr) {
    if (expr->input && std::cmp_less(*expr->input, width)) inputs->insert(*expr->input);
    return true;
  });
}

FrameBatch FilterBatch(const FrameBatch& batch, const Bits& rows, const Wanted& wanted) {
  FrameBatch kept{.rows = rows.Count(), .columns = Arrays(batch.columns.size())};
  if (kept.rows == batch.rows) return batch;
  for (const int column : wanted) kept.columns[column] = Filter(batch.columns[column], rows);
  if (!batch.place) return kept;
  kept.place = [place = batch.place, rows](int64_t row) {
    int64_t before = rows.Next(0);
    for (; row > 0; --row) before = rows.Next(before + 1);
    return place(before);
  };
  return kept;
}

FrameBatch SliceBatch(const FrameBatch& batch, int64_t offset, int64_t rows) {
  FrameBatch slice{.rows = rows, .columns = batch.columns};
  for (ArrayPtr& column : slice.columns) {
    if (column) column = column->Slice(offset, rows);
  }
  if (batch.place)
    slice.place = [place = batch.place, offset](int64_t row) { return place(offset + row); };
  return slice;
}

}  // namespace parshall
