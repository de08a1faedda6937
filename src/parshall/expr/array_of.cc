#include "parshall/expr/array_of.h"

namespace parshall {
namespace {

/// The node that wraps an expression's array, if its values are not computed.
const Expr* StoredSource(const Expr* expr) {
  const Expr* source = expr->op == Op::kDecode ? expr->args[0] : expr;
  return source != expr && source->type.stored ? source : nullptr;
}

}  // namespace

ArrowTypePtr ArrowTypeOf(const Expr* expr) {
  const Expr* source = StoredSource(expr);
  return source != nullptr ? Workable(source->type.stored) : TypeToArrow(expr->type);
}

ArrayPtr ArrayOf(Evaluator& evaluator, const Expr* expr) {
  const Expr* source = StoredSource(expr);
  if (source == nullptr) return ToArrow(evaluator.Flat(expr), expr->type);
  return Conform(WithValidity(*evaluator.Encoded(source)), ArrowTypeOf(expr));
}

}  // namespace parshall
