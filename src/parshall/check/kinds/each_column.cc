#include "parshall/check/kinds/each_column.h"

#include "parshall/base/strings.h"
#include "parshall/expr/nested/paths.h"
#include "parshall/expr/registry.h"

namespace parshall {

CheckPtr EachColumn(const std::string& name, Columns columns, std::vector<std::string> parameters,
                    CheckOptions options, const std::string& demand,
                    std::function<const Expr*(ExprPool&, const Expr* column)> test) {
  if (columns.empty()) TypeError("it needs a column");
  if (columns.size() > 1) parameters.insert(parameters.end(), columns.begin(), columns.end());
  options.id = IdOf(name, Join(columns, ","), parameters, options);
  const std::string whole = Concat(Join(columns, ", "), " ", demand);
  const auto bind = [columns = std::move(columns), test = std::move(test),
                     fail_nulls = options.fail_nulls](Binder& binder) {
    ExprPool& pool = binder.pool();
    Exprs verdicts;
    std::vector<PathTest> tests;
    bool has_elements = false;
    for (const std::string& column : columns) {
      const Expr* path = BindPath(binder, column);
      tests.push_back({path, verdicts.emplace_back(test(pool, path))});
      has_elements |= !VariablesOf(path).empty();
    }
    if (has_elements) return VerdictOfElements(pool, tests, fail_nulls);
    return verdicts.size() == 1 ? verdicts[0] : Apply(pool, "and", verdicts);
  };
  return std::make_shared<PredicateCheck>(name, std::move(options), whole, bind);
}

}  // namespace parshall
