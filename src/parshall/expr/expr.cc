#include "parshall/expr/expr.h"

#include <algorithm>
#include <unordered_set>

#include "parshall/base/strings.h"

namespace parshall {

const Expr* ExprPool::Input(int index, Type type) {
  return Add({.op = {Op::kInput, {int64_t{index}}}, .type = std::move(type), .input = index});
}

const Expr* ExprPool::Literal(Scalar value, Type type) {
  return Add({.op = {Op::kLiteral, {value}}, .type = std::move(type), .literal = value});
}

const Expr* ExprPool::Call(Operation op, Type type, Exprs args, Kernel kernel, Calling calling) {
  if (std::ranges::all_of(args, [](const Expr* arg) { return arg->literal.has_value(); })) {
    std::deque<Vector> constants;
    Inputs inputs;
    for (const Expr* arg : args) {
      inputs.push_back(&constants.emplace_back(Repeat(*arg->literal, arg->type, 1)));
    }
    const Vector result = kernel(inputs);
    if (result.faults.empty()) return Literal(ScalarAt(result, type, 0), type);
  }
  return Add({.op = std::move(op),
              .type = std::move(type),
              .args = std::move(args),
              .kernel = std::move(kernel),
              .calling = calling});
}

const Expr* ExprPool::Add(Expr expr) {
  std::string key =
      Concat(expr.op.CanonicalText(), " as ", expr.type.ToString(), expr.provisional ? "?" : "");
  expr.fingerprint = StableHash(key);
  for (const Expr* arg : expr.args) {
    key += Concat(" #", std::to_string(arg->id));
    expr.fingerprint = StableHash(std::to_string(arg->fingerprint), expr.fingerprint);
  }
  const Expr*& known = by_key_[key];
  if (known == nullptr) {
    expr.id = static_cast<int>(nodes_.size());
    expr.text = text_;
    known = &nodes_.emplace_back(std::move(expr));
  }
  return known;
}

void Walk(const Exprs& roots, const std::function<bool(const Expr*)>& visit) {
  std::unordered_set<const Expr*> seen;
  Exprs pending(roots.rbegin(), roots.rend());
  while (!pending.empty()) {
    const Expr* expr = pending.back();
    pending.pop_back();
    if (expr != nullptr && seen.insert(expr).second && visit(expr)) {
      pending.insert(pending.end(), expr->args.rbegin(), expr->args.rend());
    }
  }
}

std::vector<Type> TypesOf(const Exprs& exprs) {
  std::vector<Type> types;
  types.reserve(exprs.size());
  for (const Expr* expr : exprs) types.push_back(expr->type);
  return types;
}

}  // namespace parshall
