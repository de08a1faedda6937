#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "parshall/check/catalogue.h"
#include "parshall/check/kinds/builtin.h"

namespace parshall {

class PredicateCheck final : public BuiltinCheck<RowCheck> {
 public:
  using Bind = std::function<const Expr*(Binder&)>;

  /// Without `bind`, the demand is itself the predicate.
  PredicateCheck(const std::string& name, CheckOptions options, std::string demand, Bind bind = {})
      : BuiltinCheck(name, std::move(options)),
        demand_(std::move(demand)),
        bind_(std::move(bind)) {}

  std::string Predicate() const override { return demand_; }
  const Expr* BindPredicate(Binder& binder) const override {
    return bind_ ? bind_(binder) : nullptr;
  }

 private:
  std::string demand_;
  Bind bind_;
};

/// One test, applied to each of some columns.
CheckPtr EachColumn(const std::string& name, Columns columns, std::vector<std::string> parameters,
                    CheckOptions options, const std::string& demand,
                    std::function<const Expr*(ExprPool&, const Expr* column)> test);

}  // namespace parshall
