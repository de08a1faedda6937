#include "parshall/expr/nested/paths.h"

#include <algorithm>

#include "parshall/expr/nested/values.h"
#include "parshall/expr/parse/path.h"

namespace parshall {
namespace {

/// Each argument is a condition, or an each node of one.
const Expr* JoinVerdicts(ExprPool& pool, const Exprs& args, bool fail_nulls) {
  const auto kernel = [args, fail_nulls](const Inputs& in) {
    Bits judged(in[0]->size(), false);
    Bits failed = judged;
    for (size_t i = 0; i < in.size(); ++i) {
      if (fail_nulls) failed |= in[i]->Null();
      if (!IsEach(args[i])) {
        judged |= in[i]->valid;
        failed |= in[i]->False();
        continue;
      }
      const ElementValues& values = ValuesIn(*in[i]);
      const Entries& entries = values.entries();
      judged |= entries.RowsWithAny(values.Joined([](const Vector& part) { return part.valid; }));
      failed |= entries.RowsWithAny(values.Joined(&Vector::False));
      // The verdict of an inner array is null just where that is empty.
      if (fail_nulls && EachParts(args[i]).body->op.name != kElementVerdictOp)
        failed |= entries.RowsWithAny(values.Joined(&Vector::Null));
    }
    Vector out = Booleans(judged | failed, ~failed);
    for (size_t i = 0; i < in.size(); ++i) {
      if (IsEach(args[i])) ValuesIn(*in[i]).PassFaults(&out);
    }
    return out;
  };
  return pool.Call({std::string(kElementVerdictOp), {fail_nulls}}, Kind::kBoolean, args, kernel,
                   Calling::kSeesNulls);
}

}  // namespace

const Expr* BindPath(Binder& binder, const std::string& path) {
  if (!IsElementPath(binder.schema(), path)) return binder.BindColumn(path);
  return binder.Bind(ParsePath(path), path, {});
}

Exprs VariablesOf(const Expr* path) {
  Exprs variables;
  while (const Expr* variable = InnermostVariable({path})) {
    variables.push_back(variable);
    path = variable->args[0];
  }
  std::ranges::reverse(variables);
  return variables;
}

const Expr* FlatElements(ExprPool& pool, const Expr* path, const Expr* value) {
  const Exprs variables = VariablesOf(path);
  for (size_t depth = variables.size(); depth > 0; --depth) {
    value = ArrayOfValues(pool, variables[depth - 1], value);
    if (depth < variables.size()) value = FlattenValues(pool, value, /*skips_nulls=*/true);
  }
  return value;
}

const Expr* VerdictOfElements(ExprPool& pool, const std::vector<PathTest>& tests, bool fail_nulls) {
  Exprs args;
  for (auto [path, test] : tests) {
    const Exprs variables = VariablesOf(path);
    for (size_t depth = variables.size(); depth > 0; --depth) {
      test = Each(pool, variables[depth - 1], test);
      if (depth > 1) test = JoinVerdicts(pool, {test}, fail_nulls);
    }
    args.push_back(test);
  }
  return JoinVerdicts(pool, args, fail_nulls);
}

}  // namespace parshall
