#pragma once

#include <functional>
#include <initializer_list>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "parshall/expr/expr.h"

namespace parshall {

inline constexpr int kAnyNumber = std::numeric_limits<int>::max();

/// Throws unless a function that takes from `fewest` to `most` arguments was given that many.
void CheckArity(std::string_view name, size_t given, int fewest, int most);

/// The scalar functions and operators, by lower-case name.
class FunctionRegistry {
 public:
  /// Checks and coerces the arguments, and gives the node of the call.
  using Bind = std::function<const Expr*(ExprPool&, const Exprs&)>;

  static const FunctionRegistry& Builtins();

  void Add(std::initializer_list<std::string_view> names, int fewest, int most, const Bind& bind);
  /// A strict function of fixed types.
  void Add(std::initializer_list<std::string_view> names, const std::vector<Type>& parameters,
           const Type& result, const Kernel& kernel);

  bool Has(std::string_view name) const { return functions_.contains(name); }
  const Expr* Call(ExprPool& pool, std::string_view name, const Exprs& args) const;
  std::vector<std::string> names() const;

 private:
  struct Function {
    int fewest;
    int most;
    Bind bind;
  };
  std::map<std::string, Function, std::less<>> functions_;
};

inline const Expr* Apply(ExprPool& pool, std::string_view name, const Exprs& args) {
  return FunctionRegistry::Builtins().Call(pool, name, args);
}

/// A strict call whose arguments are first coerced to `parameters`.
const Expr* CallWith(ExprPool& pool, Operation op, const std::vector<Type>& parameters,
                     const Type& result, Exprs args, Kernel kernel);

// One for each file of functions/.
void AddArithmetic(FunctionRegistry& registry);
void AddComparisons(FunctionRegistry& registry);
void AddConditionals(FunctionRegistry& registry);
void AddDateFormats(FunctionRegistry& registry);
void AddDates(FunctionRegistry& registry);
void AddMaths(FunctionRegistry& registry);
void AddNested(FunctionRegistry& registry);
void AddPatterns(FunctionRegistry& registry);
void AddStrings(FunctionRegistry& registry);
void AddTimeZones(FunctionRegistry& registry);

}  // namespace parshall
