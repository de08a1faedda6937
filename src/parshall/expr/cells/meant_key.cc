#include "parshall/expr/cells/meant_key.h"

#include "parshall/expr/cells/cells.h"
#include "parshall/expr/kernel.h"

namespace parshall {

const Expr* MeantAsKey(ExprPool& pool, const Syntax& syntax, const Expr* value) {
  const bool picks = syntax.name == "get" || syntax.name.ends_with("element_at");
  const bool computes = syntax.form == Syntax::kCast || (syntax.by_name && !picks);
  const bool may_widen = value->type.is_number() || value->type.is(Kind::kDate);
  if (!computes || !IsCells(value) || !may_widen) return value;
  return pool.Call("values of cells", value->type, {value}, SameValues);
}

}  // namespace parshall
