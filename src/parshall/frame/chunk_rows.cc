#include "parshall/frame/chunk_rows.h"

#include <arrow/array/data.h>

#include "parshall/expr/array_of.h"
#include "parshall/types/arrow_vector.h"
#include "parshall/types/to_arrow.h"

namespace parshall {

ChunkRows::ChunkRows(Evaluator& evaluator, const Chunk& chunk, int64_t offset, int64_t rows,
                     int first_input)
    : evaluator_(evaluator), chunk_(chunk), offset_(offset) {
  evaluator.StartBatch(rows, [&chunk, offset, rows, first_input](int input) {
    const ArrayPtr& column = chunk.columns[input - first_input];
    return Wrap(rows == chunk.rows ? column : column->Slice(offset, rows));
  });
}

std::string ChunkRows::Place(int64_t row) const {
  return chunk_.place ? chunk_.place(offset_ + row) : "";
}

Bits ChunkRows::Where(const Expr* condition) const {
  return Rows(evaluator_, *this, {}, condition).selected();
}

ArrayPtr ChunkRows::Array(const Expr* expr) const {
  if (expr->op != Op::kDecode || !expr->args[0]->input) Values({expr});
  return ArrayOf(evaluator_, expr);
}

std::vector<VectorPtr> ChunkRows::Values(const Exprs& exprs, const Expr* where) const {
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

Chunk FilterChunk(const Chunk& chunk, const Bits& rows, const Wanted& wanted) {
  Chunk kept{.rows = rows.Count(), .columns = Arrays(chunk.columns.size())};
  if (kept.rows == chunk.rows) return chunk;
  for (const int column : wanted) kept.columns[column] = Filter(chunk.columns[column], rows);
  if (!chunk.place) return kept;
  kept.place = [place = chunk.place, rows](int64_t row) {
    int64_t before = rows.Next(0);
    for (; row > 0; --row) before = rows.Next(before + 1);
    return place(before);
  };
  return kept;
}

Chunk SliceChunk(const Chunk& chunk, int64_t offset, int64_t rows) {
  Chunk slice{.rows = rows, .columns = chunk.columns};
  for (ArrayPtr& column : slice.columns) {
    if (column) column = column->Slice(offset, rows);
  }
  if (chunk.place)
    slice.place = [place = chunk.place, offset](int64_t row) { return place(offset + row); };
  return slice;
}

}  // namespace parshall
