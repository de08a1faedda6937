#include <algorithm>
#include <functional>

#include "parshall/base/strings.h"
#include "parshall/check/kinds/builtin.h"
#include "parshall/check/kinds/column_tests.h"
#include "parshall/check/kinds/each_column.h"
#include "parshall/check/kinds/kind.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/cells/cells.h"
#include "parshall/expr/cells/text_shapes.h"
#include "parshall/expr/nested/paths.h"
#include "parshall/expr/parse/types.h"
#include "parshall/expr/pattern/matcher.h"
#include "parshall/expr/registry.h"

namespace parshall {
namespace {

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
  return EachColumn(inside ? "in_set" : "not_in_set", std::move(columns), key, std::move(options),
                    demand, [=](ExprPool& pool, const Expr* column) {
                      const Expr* among = AmongInAnySpelling(pool, column, values, ignore_case);
                      return inside ? among : Apply(pool, "not", {among});
                    });
}

/// Adds by halves, as a chain over thousands of columns would overflow the evaluator's stack.
const Expr* CountPresent(ExprPool& pool, std::span<const Expr* const> values) {
  if (values.size() == 1) return Cast(pool, Apply(pool, "isnotnull", {values[0]}), Kind::kInt);
  const size_t half = values.size() / 2;
  return Apply(pool, "+",
               {CountPresent(pool, values.first(half)), CountPresent(pool, values.subspan(half))});
}

/// The path with the most arrays, on the way to whose elements all the others must lie.
const Expr* DeepestPath(const Exprs& paths) {
  const Expr* deepest =
      std::ranges::max(paths, {}, [](const Expr* path) { return VariablesOf(path).size(); });
  const Exprs variables = VariablesOf(deepest);
  for (const Expr* path : paths) {
    const Exprs own = VariablesOf(path);
    if (std::equal(own.begin(), own.end(), variables.begin())) continue;
    TypeError(Concat(path->text, " and ", deepest->text,
                     " lie in different arrays, whose elements do not belong together"));
  }
  return deepest;
}

KeyList SetKeys() {
  using enum KeyInfo::Form;
  return {
      {"values", kValues, "The set. A number equals text that is written as that number.", true},
      {"ignore_case", kFlag, "Compares text in lower case."}};
}

Case CaseIn(Settings& settings) {
  return settings.Choice("ignore_case", "false", "true") ? Case::kIgnored : Case::kExact;
}

}  // namespace

CheckPtr NotNull(Columns columns, CheckOptions options) {
  return EachColumn(
      "not_null", std::move(columns), {}, std::move(options), "is not null",
      [](ExprPool& pool, const Expr* column) { return Apply(pool, "isnotnull", {column}); });
}

CheckPtr AlwaysNull(Columns columns, CheckOptions options) {
  return EachColumn(
      "is_null", std::move(columns), {}, std::move(options), "is null",
      [](ExprPool& pool, const Expr* column) { return Apply(pool, "isnull", {column}); });
}

CheckPtr ExactlyOneNotNull(Columns columns, CheckOptions options) {
  if (columns.size() < 2) TypeError("it needs at least two columns");
  options.id = IdOf("exactly_one_not_null", Join(columns, ","), columns, options);
  const std::string demand = Concat("exactly one of ", Join(columns, ", "), " is not null");
  const auto bind = [columns = std::move(columns),
                     fail_nulls = options.fail_nulls](Binder& binder) {
    ExprPool& pool = binder.pool();
    Exprs paths;
    for (const std::string& column : columns) paths.push_back(BindPath(binder, column));
    const Expr* test =
        Apply(pool, "=", {CountPresent(pool, paths), pool.Literal(int64_t{1}, Kind::kInt)});
    const Expr* deepest = DeepestPath(paths);
    return VariablesOf(deepest).empty() ? test
                                        : VerdictOfElements(pool, {{deepest, test}}, fail_nulls);
  };
  return std::make_shared<PredicateCheck>("exactly_one_not_null", std::move(options), demand, bind);
}

CheckPtr Between(Columns columns, const Bounds& bounds, CheckOptions options) {
  const Limits limits(bounds);
  return EachColumn(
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
  return EachColumn(
      "parses_as", std::move(columns), {target.ToString(), format}, std::move(options),
      Concat("reads as ", target.ToString(), format.empty() ? "" : " in the form ", format),
      [target, format](ExprPool& pool, const Expr* column) {
        return ReadsAs(pool, format.empty() ? column : AsInFile(column), target, format);
      });
}

CheckPtr Length(Columns columns, const Bounds& bounds, CheckOptions options) {
  const Limits limits = Limits::OfNumbers(bounds);
  return EachColumn("length", std::move(columns), limits.Key(), std::move(options),
                    "has a length of " + limits.Describe(),
                    [limits](ExprPool& pool, const Expr* column) {
                      return WithinLimits(pool, Apply(pool, "length", {column}), limits);
                    });
}

CheckPtr Matches(Columns columns, const std::string& pattern, CheckOptions options, Case letters) {
  if (letters == Case::kIgnored)
    return Matches(std::move(columns), "(?i)" + pattern, std::move(options));
  static_cast<void>(Matcher(pattern));  // A pattern that cannot work is refused before any run.
  return EachColumn("matches", std::move(columns), {pattern}, std::move(options),
                    "matches " + pattern, [pattern](ExprPool& pool, const Expr* column) {
                      return Apply(pool, "rlike", {column, pool.Literal(pattern, Kind::kString)});
                    });
}

CheckPtr StructNonEmpty(Columns columns, CheckOptions options) {
  return EachColumn("struct_non_empty", std::move(columns), {}, std::move(options),
                    "has a field that is not null", [](ExprPool& pool, const Expr* column) {
                      return Apply(pool, "is_struct_non_empty", {column});
                    });
}

CheckPtr Satisfies(const std::string& expr, CheckOptions options) {
  return std::make_shared<PredicateCheck>("satisfies", std::move(options), expr);
}

std::vector<CheckKind> RowKinds() {
  using enum KeyInfo::Form;
  return {
      {"not_null", "The value is not null.", true, ColumnKeys(),
       "{check: not_null, column: order_id}",
       [](auto& s, auto& o) { return NotNull(ColumnsIn(s), o); }},
      {"is_null", "The value is null.", true, ColumnKeys(),
       R"({check: is_null, column: shipped_at, where: "status = 'open'"})",
       [](auto& s, auto& o) { return AlwaysNull(ColumnsIn(s), o); }},
      {"exactly_one_not_null", "Exactly one of the columns has a value.", true,
       KeyList{{"columns", kTexts, "Two or more columns.", true}},
       "{check: exactly_one_not_null, columns: [email, phone]}",
       [](auto& s, auto& o) { return ExactlyOneNotNull(s.Texts("columns"), o); }},
      {"between", "The number, date or timestamp is within the bounds.", true,
       ColumnKeys() + BoundKeys(), "{check: between, column: price, above: 0, max: 1000}",
       [](auto& s, auto& o) { return Between(ColumnsIn(s), BoundsIn(s), o); }},
      {"in_set", "The value is one of a set.", true, ColumnKeys() + SetKeys(),
       "{check: in_set, column: status, values: [open, shipped]}",
       [](auto& s, auto& o) { return InSet(ColumnsIn(s), s.Scalars("values"), o, CaseIn(s)); }},
      {"not_in_set", "The value is none of a set.", true, ColumnKeys() + SetKeys(),
       "{check: not_in_set, column: name, values: [test, unknown], ignore_case: true}",
       [](auto& s, auto& o) { return NotInSet(ColumnsIn(s), s.Scalars("values"), o, CaseIn(s)); }},
      {"length", "The text's length, in characters, is within the bounds.", true,
       ColumnKeys() + BoundKeys(), "{check: length, column: zip, min: 5, max: 5}",
       [](auto& s, auto& o) { return Length(ColumnsIn(s), BoundsIn(s), o); }},
      {"matches", "The pattern is found in the text.", true,
       ColumnKeys() +
           KeyList{{"pattern", kText,
                    "A regular expression, as in Java. Use ^ and $ for the whole text.", true},
                   {"ignore_case", kFlag, "ASCII letters match in either case."}},
       "{check: matches, column: code, pattern: '^[A-Z]{3}$'}",
       [](auto& s, auto& o) { return Matches(ColumnsIn(s), s.Text("pattern"), o, CaseIn(s)); }},
      {"parses_as", "The value can be read as a type.", true,
       ColumnKeys() +
           KeyList{{"type", kText, "A type as CAST names it, such as int, decimal(10,2) or date.",
                    true},
                   {"format", kText,
                    "A pattern such as dd/MM/yyyy. Without one, dates are yyyy-MM-dd."}},
       "{check: parses_as, column: born, type: date, format: dd/MM/yyyy}",
       [](auto& s, auto& o) {
         return ParsesAs(ColumnsIn(s), s.Text("type"), o, s.TextOrEmpty("format"));
       }},
      {"struct_non_empty", "The struct has a field that is not null.", true, ColumnKeys(),
       "{check: struct_non_empty, column: address}",
       [](auto& s, auto& o) { return StructNonEmpty(ColumnsIn(s), o); }},
      {"satisfies", "A condition is true.", true,
       KeyList{{"expr", kText, "A condition in Spark SQL.", true}},
       "{check: satisfies, expr: shipped_at >= ordered_at}",
       [](auto& s, auto& o) { return Satisfies(s.Text("expr"), o); }}};
}

}  // namespace parshall
