#pragma once

// A column such as 1,5 or 31.01.2024 comes from its source twice. Its values are parsed from the
// respelled text, and whatever asks for its text gets it as the file has it.

#include "parshall/expr/expr.h"

namespace parshall {

/// Stands for `respelled`, the column's text, and leads to the other spelling, which is in the
/// source's column `written`.
const Expr* BothSpellings(ExprPool& pool, const Expr* respelled, int written);
bool HasBothSpellings(const Expr* text);

/// As Written, but never respelled.
const Expr* AsInFile(const Expr* expr);

}  // namespace parshall
