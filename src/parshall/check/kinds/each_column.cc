#include "parshall/check/kinds/each_column.h"

#include "parshall/base/strings.h"
#include "parshall/expr/registry.h"

namespace parshall {

CheckPtr EachColumn(const std::string& name, Columns columns, std::vector<std::string> parameters,
                    CheckOptions options, const std::string& demand,
                    std::function<const Expr*(ExprPool&, const Expr* column)> test) {
  if (columns.empty()) TypeError("it needs a column");
  if (columns.size() > 1) parameters.insert(parameters.end(), columns.begin(), columns.end());
  options.id = IdOf(name, Join(columns, ","), parameters, options);
  const std::string whole = Concat(Join(columns, ", "), " ", demand);
  const auto bind = [columns = std::move(columns), test = std::move(test)](Binder& binder) {
    Exprs verdicts;
    for (const std::string& column : columns) {
      verdicts.push_back(test(binder.pool(), binder.BindColumn(column)));
    }
    return verdicts.size() == 1 ? verdicts[0] : Apply(binder.pool(), "and", verdicts);
  };
  return std::make_shared<PredicateCheck>(name, std::move(options), whole, bind);
}

}  // namespace parshall
