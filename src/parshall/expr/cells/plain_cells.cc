#include "parshall/expr/cells/plain_cells.h"

#include <algorithm>

#include "parshall/base/json_scanner.h"
#include "parshall/expr/cells/cells.h"
#include "parshall/types/text_traits.h"

namespace parshall {
namespace {

Outcome<Text> IfPlainJson(Text cell) {
  if (!cell.starts_with('[') && !cell.starts_with('{')) return cell;
  const JsonKind kind = cell[0] == '[' ? JsonKind::kArray : JsonKind::kObject;
  if (!JsonScanner().Scan(cell, kind, [](Text, const JsonValue&) {})) return cell;
  return Failure{"not a plain value", true};
}

}  // namespace

const Expr* AsPlainCells(ExprPool& pool, const Expr* value) {
  const TextTraits traits = TraitsOf(value->type);
  if (!IsCells(value) || !value->type.is_opaque() || !traits.mixed) return value;
  const Expr* text =
      pool.Call("plain JSON", Kind::kString, {Written(value)}, RowKernel<Text, Text>(IfPlainJson));
  // Neither type widens.
  const Kind kind = traits.mixed_with_numbers ? Kind::kDouble : Kind::kString;
  return ParseCells(pool, text, Guessed(kind, {.codes = traits.codes}), {});
}

bool AreCodes(const Exprs& values) {
  return !values.empty() && std::ranges::all_of(values, [](const Expr* value) {
    return value->op == Op::kGuessedCells && value->type.is_number() && TraitsOf(value->type).codes;
  });
}

}  // namespace parshall
