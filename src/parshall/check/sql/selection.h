#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "parshall/base/export.h"
#include "parshall/expr/binder.h"
#include "parshall/source/source.h"

namespace parshall::internal {

/// The rows for which a suite's and a check's `where` hold. Any thread may use it. Not part of the
/// API: the Python package selects the rows of a Spark DataFrame with it.
class PARSHALL_EXPORT RowSelection {
 public:
  /// There is at least one condition.
  RowSelection(const Schema& schema, const std::vector<std::string>& conditions,
               const std::map<std::string, Value>& params, Timestamp now,
               const Widenings& widenings = {});
  RowSelection(const Data& data, const std::vector<std::string>& conditions,
               const std::map<std::string, Value>& params, Timestamp now);

  const Expr* condition() const { return condition_; }
  /// The columns that it reads, in ascending order.
  const std::vector<int>& columns() const { return columns_; }

  /// The batch has each of the columns at its own number. `file` is for errors.
  Bits Select(const Batch& batch, const std::string& file) const;
  /// The same as an array of booleans, from the columns in their order.
  ArrayPtr Select(const Arrays& columns, int64_t rows) const;

 private:
  ExprPool pool_;
  const Expr* condition_ = nullptr;
  std::vector<int> columns_;
};

/// The rows of a source that a selection takes.
std::shared_ptr<const Source> SelectedRows(std::shared_ptr<const Source> source,
                                           std::shared_ptr<const RowSelection> selection);

}  // namespace parshall::internal
