#include "parshall/expr/cells/respelled.h"

#include "parshall/expr/cells/cells.h"
#include "parshall/expr/cells/number_marks.h"

namespace parshall {
namespace {

constexpr std::string_view kBothSpellingsOp = "both spellings";

/// Only the respelled column knows the suite's null_values.
Vector WithNullsOfFirst(const Inputs& in) {
  Vector out(in[0]->valid & in[1]->valid);
  out.array = in[1]->array;
  return out;
}

}  // namespace

const Expr* BothSpellings(ExprPool& pool, const Expr* respelled, int written) {
  const Expr* stored = respelled->args[0];
  const Expr* masked = pool.Call("as in file", stored->type,
                                 {stored, pool.Input(written, stored->type)}, WithNullsOfFirst);
  const Expr* in_file =
      pool.Add({.op = std::string(kDecodeOp), .type = Kind::kString, .args = {masked}});
  return pool.Call(std::string(kBothSpellingsOp), Kind::kString, {respelled, in_file}, SameValues);
}

bool HasBothSpellings(const Expr* text) { return text->op == kBothSpellingsOp; }

const Expr* AsInFile(const Expr* expr) {
  if (!IsCells(expr)) return expr;
  const Expr* text = BeforeMarks(Written(expr));
  return HasBothSpellings(text) ? text->args[1] : text;
}

}  // namespace parshall
