#pragma once

#include "parshall/aggregate/rows.h"
#include "parshall/frame/plan.h"

namespace parshall {

/// Some of a batch's rows as an evaluator's batch. Both must outlive it.
class FrameRows final : public RowOrigin {
 public:
  /// The pool's input `first_input` is the batch's first column.
  FrameRows(Evaluator& evaluator, const FrameBatch& batch, int64_t offset, int64_t rows,
            int first_input = 0);
  FrameRows(Evaluator& evaluator, const FrameBatch& batch)
      : FrameRows(evaluator, batch, 0, batch.rows) {}

  std::string Place(int64_t row) const override;
  std::pair<int64_t, int64_t> Position(int64_t row) const override { return {0, offset_ + row}; }

  /// The rows in which a condition is true; all, if it is null.
  Bits Where(const Expr* condition) const;
  /// Array and Values throw for the first row that has a fault.
  ArrayPtr Array(const Expr* expr) const;
  std::vector<VectorPtr> Values(const Exprs& exprs, const Expr* where = nullptr) const;

 private:
  Evaluator& evaluator_;
  const FrameBatch& batch_;
  int64_t offset_;
};

/// Adds the input columns that the expressions read, of those below `width`.
void AddInputs(const Exprs& exprs, size_t width, Wanted* inputs);

/// Keeps only these rows, and only the `wanted` columns.
FrameBatch FilterBatch(const FrameBatch& batch, const Bits& rows, const Wanted& wanted);
FrameBatch SliceBatch(const FrameBatch& batch, int64_t offset, int64_t rows);

}  // namespace parshall
