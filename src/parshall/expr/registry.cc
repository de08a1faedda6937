#include "parshall/expr/registry.h"

#include "parshall/base/strings.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/kernel.h"

namespace parshall {

void CheckArity(std::string_view name, size_t given, int fewest, int most) {
  if (std::cmp_greater_equal(given, fewest) && std::cmp_less_equal(given, most)) return;
  std::string wanted = Counted(most, "argument");
  if (most == kAnyNumber) {
    wanted = "at least " + Counted(fewest, "argument");
  } else if (fewest != most) {
    wanted = Concat(std::to_string(fewest), " to ", wanted);
  }
  TypeError(Concat(name, " takes ", wanted, ", not ", std::to_string(given)));
}

const FunctionRegistry& FunctionRegistry::Builtins() {
  static const FunctionRegistry kBuiltins = [] {
    FunctionRegistry registry;
    for (const auto add : {AddArithmetic, AddComparisons, AddConditionals, AddDateFormats, AddDates,
                           AddMaths, AddNested, AddPatterns, AddStrings, AddTimeZones}) {
      add(registry);
    }
    return registry;
  }();
  return kBuiltins;
}

void FunctionRegistry::Add(std::initializer_list<std::string_view> names, int fewest, int most,
                           const Bind& bind) {
  for (const std::string_view name : names) functions_.emplace(name, Function{fewest, most, bind});
}

void FunctionRegistry::Add(std::initializer_list<std::string_view> names,
                           const std::vector<Type>& parameters, const Type& result,
                           const Kernel& kernel) {
  const auto count = static_cast<int>(parameters.size());
  Add(names, count, count,
      [=, op = std::string(*names.begin())](ExprPool& pool, const Exprs& args) {
        return CallWith(pool, op, parameters, result, args, kernel);
      });
}

const Expr* FunctionRegistry::Call(ExprPool& pool, std::string_view name, const Exprs& args) const {
  const Function& function = functions_.at(std::string(name));
  CheckArity(name, args.size(), function.fewest, function.most);
  return function.bind(pool, args);
}

std::vector<std::string> FunctionRegistry::names() const {
  std::vector<std::string> names;
  names.reserve(functions_.size());
  for (const auto& entry : functions_) names.push_back(entry.first);
  return names;
}

const Expr* CallWith(ExprPool& pool, Operation op, const std::vector<Type>& parameters,
                     const Type& result, Exprs args, Kernel kernel) {
  for (size_t i = 0; i < args.size(); ++i) args[i] = Coerce(pool, args[i], parameters[i]);
  return pool.Call(std::move(op), result, std::move(args),
                   OfFiniteTimes(std::move(kernel), parameters));
}

}  // namespace parshall
