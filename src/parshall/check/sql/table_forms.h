#pragma once

#include <exception>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "parshall/check/sql/cell_form.h"
#include "parshall/source/source.h"

namespace parshall {

/// By column.
using Refusals = std::map<int, std::exception_ptr>;

/// Visits the batches of one scan of some columns.
using ReadColumns = std::function<void(const Source& source, const std::vector<int>& columns,
                                       const std::function<void(const Batch&)>& visit)>;

/// What the queries of a run have found out about one table's text columns. All lists of columns
/// are in ascending order.
class TableForms {
 public:
  bool Knows(int column) const { return forms_.contains(column) || formless_.contains(column); }
  /// Gives each of the columns a form, or a reason for none.
  void Find(const Source& source, const std::map<int, CellCounts>& columns,
            const ReadColumns& read);

  std::map<int, CellForm> Of(const std::vector<int>& columns) const;
  const Refusals& formless() const { return formless_; }
  /// Whether some cell is known not to fit, though perhaps in no row that a query selects.
  bool HasMisfits(int column) const { return with_misfits_.contains(column); }
  /// The first cell of each column that does not fit, in these rows of the table.
  Refusals MisfitsIn(std::shared_ptr<const Source> rows, const std::vector<int>& columns,
                     const ReadColumns& read) const;

 private:
  std::map<int, CellForm> forms_;
  Refusals formless_;
  std::set<int> with_misfits_;
};

}  // namespace parshall
