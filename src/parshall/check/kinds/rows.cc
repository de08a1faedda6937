#include <algorithm>
#include <functional>

#include "parshall/base/strings.h"
#include "parshall/check/catalogue.h"
#include "parshall/check/kinds/builtin.h"
#include "parshall/check/kinds/column_tests.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/cells/cells.h"
#include "parshall/expr/cells/text_shapes.h"
#include "parshall/expr/parse/types.h"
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

/// In a respelled column a string meets the cell as the file has it, and a number meets its value.
/// A date can be given only as a string, so that meets both.
const Expr* AmongInAnySpelling(ExprPool& pool, const Expr* column,
                               const std::vector<Value>& members, bool ignore_case) {
  const auto is_value = [](const Value& member) {
    const auto* text = std::get_if<std::string>(&member);
    return text == nullptr || IsDateOrTimestamp(*text);
  };
  const auto is_string = [](const Value& member) {
    return std::holds_alternative<std::string>(member);
  };
  if (column->type.problem && std::ranges::any_of(members, is_value)) RequireValues(column);
  if (AsInFile(column) == Written(column) ||
      (!IsRespelled(column) && std::ranges::none_of(members, is_string))) {
    return AmongValues(pool, column, members, ignore_case);
  }
  std::vector<Value> texts;
  std::vector<Value> values;
  for (const Value& member : members) {
    if (is_string(member)) texts.push_back(member);
    if (!is_string(member) || column->type.is_datetime()) values.push_back(member);
  }
  const Expr* by_text = AmongValues(pool, AsInFile(column), texts, ignore_case);
  return values.empty()
             ? by_text
             : Apply(pool, "or", {by_text, AmongValues(pool, column, values, ignore_case)});
}

CheckPtr SetCheck(bool inside, Columns columns, const std::vector<Value>& values,
                  CheckOptions options, Case letters) {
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
  const bool ignore_case = letters == Case::kIgnored;
  if (ignore_case) key.emplace_back("ignore_case");
  const std::string demand =
      Concat(inside ? "is one of " : "is none of ",
             shown.size() > kListed ? Counted(std::ssize(shown), "value") : Join(shown, ", "),
             ignore_case ? ", in any case" : "");
  return Make(inside ? "in_set" : "not_in_set", std::move(columns), key, std::move(options), demand,
              [=](ExprPool& pool, const Expr* column) {
                const Expr* among = AmongInAnySpelling(pool, column, values, ignore_case);
                return inside ? among : Apply(pool, "not", {among});
              });
}

class ExactlyOneCheck final : public TypedRowCheck {
 public:
  ExactlyOneCheck(Columns columns, CheckOptions options)
      : TypedRowCheck("exactly_one_not_null", std::move(options)), columns_(std::move(columns)) {}

  std::string Predicate() const override {
    return Concat("exactly one of ", Join(columns_, ", "), " is not null");
  }

  const Expr* Bind(Binder& binder) const override {
    ExprPool& pool = binder.pool();
    return Apply(pool, "=", {Present(binder, columns_), pool.Literal(int64_t{1}, Kind::kInt)});
  }

 private:
  /// By halves, as a chain over thousands of columns would overflow the evaluator's stack.
  static const Expr* Present(Binder& binder, std::span<const std::string> columns) {
    ExprPool& pool = binder.pool();
    if (columns.size() == 1) {
      return Cast(pool, Apply(pool, "isnotnull", {binder.BindColumn(columns[0])}), Kind::kInt);
    }
    const size_t half = columns.size() / 2;
    return Apply(pool, "+",
                 {Present(binder, columns.first(half)), Present(binder, columns.subspan(half))});
  }

  Columns columns_;
};

}  // namespace

CheckPtr NotNull(Columns columns, CheckOptions options) {
  return Make(
      "not_null", std::move(columns), {}, std::move(options), "is not null",
      [](ExprPool& pool, const Expr* column) { return Apply(pool, "isnotnull", {column}); });
}

CheckPtr AlwaysNull(Columns columns, CheckOptions options) {
  return Make("is_null", std::move(columns), {}, std::move(options), "is null",
              [](ExprPool& pool, const Expr* column) { return Apply(pool, "isnull", {column}); });
}

CheckPtr ExactlyOneNotNull(Columns columns, CheckOptions options) {
  if (columns.size() < 2) TypeError("it needs at least two columns");
  options.id = IdOf("exactly_one_not_null", Join(columns, ","), columns, options);
  return std::make_shared<ExactlyOneCheck>(std::move(columns), std::move(options));
}

CheckPtr Between(Columns columns, const Bounds& bounds, CheckOptions options) {
  const Limits limits(bounds);
  return Make(
      "between", std::move(columns), limits.Key(), std::move(options), "is " + limits.Describe(),
      [limits](ExprPool& pool, const Expr* column) { return WithinLimits(pool, column, limits); });
}

CheckPtr InSet(Columns columns, const std::vector<Value>& values, CheckOptions options,
               Case letters) {
  return SetCheck(true, std::move(columns), values, std::move(options), letters);
}

CheckPtr NotInSet(Columns columns, const std::vector<Value>& values, CheckOptions options,
                  Case letters) {
  return SetCheck(false, std::move(columns), values, std::move(options), letters);
}

CheckPtr ParsesAs(Columns columns, const std::string& type, CheckOptions options,
                  const std::string& format) {
  const Type target = ParseType(type);
  if (!format.empty()) {
    if (!target.is_datetime()) TypeError("format is for the types date and timestamp");
    ExprPool trial;  // A pattern that cannot work is refused before any run.
    ReadsAs(trial, trial.Input(0, Kind::kString), target, format);
  }
  return Make("parses_as", std::move(columns), {target.ToString(), format}, std::move(options),
              Concat("reads as ", target.ToString(), format.empty() ? "" : " in the form ", format),
              [target, format](ExprPool& pool, const Expr* column) {
                return ReadsAs(pool, format.empty() ? column : AsInFile(column), target, format);
              });
}

CheckPtr Length(Columns columns, const Bounds& bounds, CheckOptions options) {
  const Limits limits = Limits::OfNumbers(bounds);
  return Make("length", std::move(columns), limits.Key(), std::move(options),
              "has a length of " + limits.Describe(), [limits](ExprPool& pool, const Expr* column) {
                return WithinLimits(pool, Apply(pool, "length", {column}), limits);
              });
}

CheckPtr Matches(Columns columns, const std::string& pattern, CheckOptions options, Case letters) {
  if (letters == Case::kIgnored)
    return Matches(std::move(columns), "(?i)" + pattern, std::move(options));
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
