#pragma once

// The steps of a plan. Each takes bound expressions, and `text` is how it is explained.

#include <memory>
#include <string>
#include <vector>

#include "parshall/expr/expr.h"
#include "parshall/frame/plan.h"
#include "parshall/frame/udf.h"
#include "parshall/source/source.h"

namespace parshall {

/// Expressions over a step's input, with the pool that owns them.
struct Bound {
  std::shared_ptr<const ExprPool> pool;
  Exprs exprs;
  /// The number of the input's columns.
  size_t width = 0;
  std::string text;
};

/// The column that an expression merely passes on.
std::optional<int> PassedColumn(const Expr* expr);

/// `paths` are those that the source was opened from, if it reads files.
Plan ScanOf(std::shared_ptr<const Source> source, std::vector<std::string> paths = {});
/// The paths that the plan's scan reads.
std::vector<std::string> PathsRead(const Plan& plan);
StepPtr ProjectStep(Bound columns);
FrameBatch Project(const Bound& columns, const FrameBatch& batch, const Wanted& wanted);
StepPtr FilterStep(Bound condition);
StepPtr LimitStep(int64_t rows);

/// A window's lengths, in microseconds.
struct WindowShape {
  int64_t duration = 0;
  int64_t slide = 0;
  int64_t offset = 0;
};
ArrowTypePtr WindowType(const Type& time);
/// Gives a row once for each window that holds its time, with the window as one more column.
StepPtr WindowStep(Bound time, WindowShape shape);

// The steps that call a user's function are never left out of a plan, even if the result is not
// used: it may add to an accumulator that was not seen.

/// Adds the function's result as one more column.
StepPtr CallStep(Bound args, const Udf& udf, const std::string& name,
                 std::vector<std::string> labels);
StepPtr MapStep(PartitionFunction function, const arrow::FieldVector& input,
                const arrow::FieldVector& output);
/// The function gets the `input` columns, which are the first of the step's input.
StepPtr ApplyStep(Bound keys, const std::vector<std::string>& key_names, GroupFunction function,
                  const arrow::FieldVector& input, const arrow::FieldVector& output);

}  // namespace parshall
