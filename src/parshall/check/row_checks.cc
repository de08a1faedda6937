#include <algorithm>
#include <functional>

#include "parshall/base/strings.h"
#include "parshall/check/builtin.h"
#include "parshall/check/catalogue.h"
#include "parshall/check/column_tests.h"
#include "parshall/expr/pattern/matcher.h"
#include "parshall/expr/registry.h"

namespace parshall {
namespace {

/// One test, applied to each of some columns.
class ColumnCheck final : public TypedRowCheck {
 public:
  using Test = std::function<const Expr*(ExprPool&, const Expr* column)>;

  ColumnCheck(const std::string& name, CheckOptions options, Columns columns, std::string demand,
              Test test)
      : TypedRowCheck(name, std::move(options)),
        columns_(std::move(columns)),
        demand_(std::move(demand)),
        test_(std::move(test)) {}

  std::string Predicate() const override { return Concat(Join(columns_, ", "), " ", demand_); }

  const Expr* Bind(Binder& binder) const override {
    Exprs verdicts;
    for (const std::string& column : columns_) {
      verdicts.push_back(test_(binder.pool(), binder.BindColumn(column)));
    }
    return verdicts.size() == 1 ? verdicts[0] : Apply(binder.pool(), "and", verdicts);
  }

 private:
  Columns columns_;
  std::string demand_;
  Test test_;
};

CheckPtr Make(const std::string& name, Columns columns, std::vector<std::string> parameters,
              CheckOptions options, std::string demand, ColumnCheck::Test test) {
  if (columns.empty()) TypeError("it needs a column");
  if (columns.size() > 1) parameters.insert(parameters.end(), columns.begin(), columns.end());
  options.id = IdOf(name, Join(columns, ","), parameters, options);
  return std::make_shared<ColumnCheck>(name, std::move(options), std::move(columns),
                                       std::move(demand), std::move(test));
}

class SatisfiesCheck final : public RowCheck {
 public:
  SatisfiesCheck(std::string expr, CheckOptions options)
      : RowCheck("satisfies", std::move(options)), expr_(std::move(expr)) {}
  std::string Predicate() const override { return expr_; }

 private:
  std::string expr_;
};

}  // namespace

CheckPtr NotNull(Columns columns, CheckOptions options) {
  return Make(
      "not_null", std::move(columns), {}, std::move(options), "is not null",
      [](ExprPool& pool, const Expr* column) { return Apply(pool, "isnotnull", {column}); });
}

CheckPtr Between(Columns columns, const Bounds& bounds, CheckOptions options) {
  const Limits limits(bounds);
  return Make(
      "between", std::move(columns), limits.Key(), std::move(options), "is " + limits.Describe(),
      [limits](ExprPool& pool, const Expr* column) { return WithinLimits(pool, column, limits); });
}

CheckPtr InSet(Columns columns, const std::vector<Value>& values, CheckOptions options) {
  constexpr size_t kListed = 6;
  if (values.empty()) TypeError("values must not be empty");
  std::vector<std::string> shown;
  for (const Value& value : values) {
    if (value == Value())
      TypeError("values must not hold null; nulls are skipped unless nulls is fail");
    shown.push_back(ToString(value));
  }
  std::vector<std::string> key = shown;
  for (size_t i = 0; i < values.size(); ++i) {
    const std::optional<ExactNumber> number = ExactNumberOf(values[i]);
    key[i] = number ? number->ToString() : "'" + key[i];
  }
  std::ranges::sort(key);
  const std::string demand = shown.size() > kListed
                                 ? Concat("is one of ", Counted(std::ssize(shown), "value"))
                                 : Concat("is one of ", Join(shown, ", "));
  return Make(
      "in_set", std::move(columns), key, std::move(options), demand,
      [values](ExprPool& pool, const Expr* column) { return AmongValues(pool, column, values); });
}

CheckPtr Length(Columns columns, const Bounds& bounds, CheckOptions options) {
  const Limits limits = Limits::OfNumbers(bounds);
  return Make("length", std::move(columns), limits.Key(), std::move(options),
              "has a length of " + limits.Describe(), [limits](ExprPool& pool, const Expr* column) {
                return WithinLimits(pool, Apply(pool, "length", {column}), limits);
              });
}

CheckPtr Matches(Columns columns, const std::string& pattern, CheckOptions options) {
  static_cast<void>(Matcher(pattern));  // A pattern that cannot work is refused before any run.
  return Make("matches", std::move(columns), {pattern}, std::move(options), "matches " + pattern,
              [pattern](ExprPool& pool, const Expr* column) {
                return Apply(pool, "rlike", {column, pool.Literal(pattern, Kind::kString)});
              });
}

CheckPtr StructNonEmpty(Columns columns, CheckOptions options) {
  return Make("struct_non_empty", std::move(columns), {}, std::move(options),
              "has a field that is not null", [](ExprPool& pool, const Expr* column) {
                return Apply(pool, "is_struct_non_empty", {column});
              });
}

CheckPtr Satisfies(const std::string& expr, CheckOptions options) {
  return std::make_shared<SatisfiesCheck>(expr, std::move(options));
}

}  // namespace parshall
