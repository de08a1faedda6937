#include "parshall/expr/nested/each.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "parshall/base/error.h"

namespace parshall {
namespace {

constexpr const char* kVariableOp = "element";
constexpr const char* kIndexOp = "element index";
constexpr const char* kEachOp = "each element";

Vector OutsideItsArray(const Inputs& /*in*/) {
  throw Error(ErrorKind::kInternal, "an element has a value only within its array");
}

int64_t LevelOf(const Expr* variable) { return std::get<int64_t>(variable->op.constants[0]); }

/// The arguments that are evaluated for the same rows as the node itself.
Exprs OutsideArgs(const Expr* expr) {
  if (IsVariable(expr)) return {};
  if (!IsEach(expr)) return expr->args;
  const EachParts each(expr);
  Exprs args = {each.entries};
  for (const Expr* given : each.given) {
    if (!IsIndex(given) || given->args[0] != each.variable) args.push_back(given);
  }
  return args;
}

bool Uses(const Expr* expr, const Expr* variable, std::unordered_map<const Expr*, bool>& known) {
  if (const auto found = known.find(expr); found != known.end()) return found->second;
  const bool uses =
      expr == variable || std::ranges::any_of(OutsideArgs(expr), [&](const Expr* arg) {
        return Uses(arg, variable, known);
      });
  return known[expr] = uses;
}

}  // namespace

const Expr* Variable(ExprPool& pool, const Expr* entries, Type type, int64_t level) {
  return CallNested(pool, {kVariableOp, {level}}, std::move(type), {entries}, OutsideItsArray,
                    Calling::kLazy);
}

const Expr* IndexOf(ExprPool& pool, const Expr* variable) {
  return CallNested(pool, kIndexOp, Kind::kInt, {variable}, OutsideItsArray, Calling::kLazy);
}

bool IsVariable(const Expr* expr) { return expr->op.name == kVariableOp; }
bool IsIndex(const Expr* expr) { return expr->op.name == kIndexOp; }
bool IsEach(const Expr* expr) { return expr->op.name == kEachOp; }

const Expr* Each(ExprPool& pool, const Expr* variable, const Expr* body) {
  Exprs args = {variable->args[0], variable, body};
  std::unordered_map<const Expr*, bool> known;
  int64_t depth = 1;
  // All that does not use the variable is computed once for the row, however deep it stands.
  WalkOutside({body}, [&](const Expr* expr) {
    const bool is_inside = Uses(expr, variable, known) && !IsIndex(expr);
    if (!is_inside && !expr->literal) args.push_back(expr);
    if (is_inside && IsEach(expr)) depth = std::max(depth, DepthOfEach(expr) + 1);
    return is_inside;
  });
  return CallNested(pool, {kEachOp, {depth}}, Kind::kOther, std::move(args), nullptr,
                    Calling::kLazy);
}

int64_t DepthOfEach(const Expr* each) { return std::get<int64_t>(each->op.constants[0]); }

void WalkOutside(const Exprs& roots, const std::function<bool(const Expr*)>& visit) {
  std::unordered_set<const Expr*> seen;
  Exprs pending(roots.rbegin(), roots.rend());
  while (!pending.empty()) {
    const Expr* expr = pending.back();
    pending.pop_back();
    if (!seen.insert(expr).second || !visit(expr)) continue;
    const Exprs args = OutsideArgs(expr);
    pending.insert(pending.end(), args.rbegin(), args.rend());
  }
}

const Expr* InnermostVariable(const Exprs& exprs) {
  const Expr* innermost = nullptr;
  WalkOutside(exprs, [&](const Expr* expr) {
    if (IsVariable(expr) && (innermost == nullptr || LevelOf(expr) > LevelOf(innermost)))
      innermost = expr;
    return true;
  });
  return innermost;
}

int64_t LevelAbove(const Exprs& exprs) {
  const Expr* innermost = InnermostVariable(exprs);
  return innermost != nullptr ? LevelOf(innermost) + 1 : 0;
}

Bits ElementValues::Joined(const std::function<Bits(const Vector&)>& of_part) const {
  if (parts.size() == 1) return of_part(*parts[0]);
  return Bits::FromWords(entries().total(), [&](uint64_t* words) {
    for (const VectorPtr& part : parts) {
      const Bits bits = of_part(*part);
      words = std::ranges::copy(bits.words(), words).out;
    }
  });
}

void ElementValues::PassFaults(Vector* rows, const Bits* decides) const {
  if (std::ranges::all_of(parts, [](const VectorPtr& part) { return part->faults.empty(); }))
    return;
  const Bits faulted = Joined(&Vector::Faulted);
  for (int64_t row = 0; row < rows->size(); ++row) {
    for (int64_t at = entries().offsets[row]; at < entries().offsets[row + 1]; ++at) {
      if (decides != nullptr && (*decides)[at]) break;
      if (!faulted[at]) continue;
      for (const Fault& fault : parts[at / kPart]->faults) {
        if (fault.rows[at % kPart]) rows->Fail(row, fault.reason, fault.is_parse_error);
      }
    }
  }
}

}  // namespace parshall
