#pragma once

// Paths through arrays and maps, such as items[].price, as checks take them.

#include <string>
#include <string_view>

#include "parshall/expr/binder.h"

namespace parshall {

/// As Binder::BindColumn, but it also takes a path with []. The node then has a value for each
/// element. Any function can be applied to it, and what follows brings the result back to rows.
const Expr* BindPath(Binder& binder, const std::string& path);
/// The variables of a node from BindPath, outermost first. Without [] there are none.
Exprs VariablesOf(const Expr* path);

/// For each row, one flat array of `value`, which is a function of the path. It is null where the
/// outermost array is.
const Expr* FlatElements(ExprPool& pool, const Expr* path, const Expr* value);

/// A condition that is a function of a path, and perhaps of the arrays and the row around it.
struct PathTest {
  const Expr* path;
  const Expr* test;
};

inline constexpr std::string_view kElementVerdictOp = "verdict of elements";

/// False if a test is for any element, and null if none is judged. With `fail_nulls`, a null test
/// and a null array count as false, so only a row of empty arrays is null.
const Expr* VerdictOfElements(ExprPool& pool, const std::vector<PathTest>& tests, bool fail_nulls);

}  // namespace parshall
