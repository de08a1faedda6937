#pragma once

// Text that stands for a value which is not read, such as $9.00 or 01/02/24. Its order as text is
// not that of the values, so whatever needs those is an error.

#include <cstdint>

#include "parshall/expr/expr.h"

namespace parshall {

enum class TextShape : uint8_t {
  /// A number with a currency, a unit or marks.
  kAmount,
  kLocalDate,
  /// 09:05, which is in order as text.
  kClock,
  /// 9:05, 09:05 PM and 100:05:00, which are not.
  kLooseClock,
  /// One word of letters, digits and a point, such as V22.1.
  kCode,
  /// t, f, yes, no, y and n.
  kTruth,
  /// A placeholder that is no word of any text, as NULL is, and NA and None are not.
  kSurelyNull,
  kWords,
};

/// Of a cell whose CellShape is kText or kPlaceholder.
TextShape TextShapeOf(Text cell);

/// Throws if the values of a column are in doubt.
void RequireValues(const Expr* column);
/// The same for a use of their order. If only later rows can show the doubt, those are faults.
const Expr* Orderable(ExprPool& pool, const Expr* column);
/// The same, but it gives what Written does.
const Expr* OrderableText(ExprPool& pool, const Expr* column);
/// The text under such a node; anything else as it is.
const Expr* BeforeOrderable(const Expr* text);

}  // namespace parshall
