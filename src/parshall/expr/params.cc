#include "parshall/expr/params.h"

#include "parshall/base/calendar.h"
#include "parshall/base/error.h"
#include "parshall/base/overloaded.h"
#include "parshall/base/spans.h"
#include "parshall/base/strings.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/parse/syntax.h"
#include "parshall/expr/parse/types.h"

namespace parshall {

const Value& ParamNamed(const std::map<std::string, Value>& params, const std::string& name) {
  const auto found = params.find(name);
  if (found != params.end()) return found->second;
  TypeError(Concat("the parameter :", name, " has no value; give it one with --param ", name,
                   "=... or params="));
}

Constant ConstantOf(const Value& value) {
  return std::visit(
      Overloaded{[](std::monostate) { return Constant{}; },
                 [](bool truth) { return Constant{truth, Kind::kBoolean}; },
                 [](int64_t number) { return NumberLiteral(std::to_string(number)); },
                 [](float number) { return Constant{double{number}, Kind::kFloat}; },
                 [](double number) { return Constant{number, Kind::kDouble}; },
                 [](const Decimal& number) { return NumberLiteral(number.text); },
                 [](const std::string& text) { return Constant{text, Kind::kString}; },
                 [](Date date) { return Constant{date.days_since_epoch, Kind::kDate}; },
                 [](Timestamp time) { return Constant{time.micros_since_epoch, Kind::kTimestamp}; },
                 [](Duration span) { return Constant{span.micros, Kind::kTimeInterval}; }},
      value);
}

namespace {

Value AsInterval(const Value& value) {
  if (value == Value() || std::holds_alternative<Duration>(value)) return value;
  const std::optional<Span> span = ParseSpan(ToString(value));
  if (!span || span->months != 0 || span->nanos % 1000 != 0) {
    TypeError(Concat(Quoted(ToString(value)), " is no interval such as 90m, 6h or 2 days"));
  }
  return Duration{static_cast<int64_t>(span->nanos / 1000)};
}

Value AsTimeOfDay(const Value& value) {
  if (value == Value() || ParseTimeOfDay(ToString(value))) return value;
  TypeError(Concat(Quoted(ToString(value)), " is no time of day such as 09:00 or 17:30:00"));
}

Value AsType(const Value& value, const Type& type) {
  if (value == Value()) return value;
  // From its text, as CAST would cut a number or a time without a word.
  const std::string text = ToString(value);
  ExprPool pool;
  const Expr* cast = Cast(pool, pool.Literal(text, Kind::kString), type);
  bool exact = cast->literal.has_value();
  if (type.is(Kind::kDate)) exact = exact && ParseDate(text, DateSyntax::kStrict);
  if (type.is(Kind::kTimestamp)) exact = exact && ParseTimestamp(text, DateSyntax::kStrict);
  Value typed = exact ? ToValue(*cast->literal, type) : Value();
  if (type.is(Kind::kDecimal)) {
    exact = exact && ExactNumber::Parse(text) == ExactNumber::Parse(ToString(typed));
  }
  if (!exact) TypeError(Concat(Quoted(text), " is not of the type ", type.ToString()));
  return typed;
}

}  // namespace

Value AsDeclared(const Value& value, const std::string& type) {
  if (EqualsIgnoreCase(type, "interval")) return AsInterval(value);
  return EqualsIgnoreCase(type, "time") ? AsTimeOfDay(value) : AsType(value, ParseType(type));
}

}  // namespace parshall
