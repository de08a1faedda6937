#pragma once

#include <optional>
#include <string>

#include "parshall/frame/column.h"
#include "parshall/frame/plan.h"
#include "parshall/frame/term.h"

namespace parshall {

struct Select {
  Terms columns;
  Token view;
  /// What the query calls the view.
  std::string qualifier;
  std::optional<Term> where;
  Terms keys;
  bool group_by_all = false;
  std::optional<Term> having;
  std::optional<int64_t> limit;
};

/// Refuses by name whatever is SQL but more than a SELECT from one view.
Select ParseSelect(const std::string& query);

Plan PlanSelect(Select select, const Plan& view, const internal::Functions& functions);

}  // namespace parshall
