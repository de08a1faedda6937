#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "parshall/expr/expr.h"

namespace parshall {

/// Evaluates a pool's nodes over one batch at a time, each at most once and only when asked.
/// One thread uses it.
class Evaluator {
 public:
  using ReadInput = std::function<Vector(int index)>;

  explicit Evaluator(const ExprPool& pool) : slots_(pool.size()) {}

  void StartBatch(int64_t rows, ReadInput read);
  int64_t rows() const { return rows_; }

  /// The expression's values with no dictionary, one for each row.
  const Vector& Flat(const Expr* expr);
  /// Possibly a dictionary: cheaper where validity, faults or a few rows are all that is needed.
  const VectorPtr& Encoded(const Expr* expr);

  /// What went wrong in a row of this batch, with the values that caused it.
  std::string Describe(const Fault& fault, int64_t row);

 private:
  struct Slot {
    int64_t batch = -1;
    VectorPtr encoded;
    VectorPtr flat;
    /// The last dictionary that the kernel ran on, and what it gave.
    VectorPtr entries;
    VectorPtr results;
  };

  Vector Compute(const Expr* expr);
  Vector ComputeRows(const Expr* expr);
  /// The only argument that is not a literal, if it is a dictionary worth keeping encoded.
  const Expr* DictionaryArgument(const Expr* expr);
  Vector ComputeEntries(const Expr* expr, const Expr* argument);

  std::vector<Slot> slots_;
  int64_t batch_ = 0;
  int64_t rows_ = 0;
  ReadInput read_;
};

}  // namespace parshall
