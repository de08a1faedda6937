#include "parshall/check/kinds/column_tests.h"

#include <algorithm>
#include <cmath>

#include "parshall/base/calendar.h"
#include "parshall/base/strings.h"
#include "parshall/base/utf8.h"
#include "parshall/check/kinds/precise_tests.h"
#include "parshall/check/kinds/time_bounds.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/cells/cells.h"
#include "parshall/expr/cells/plain_cells.h"
#include "parshall/expr/cells/usual_cells.h"
#include "parshall/expr/functions/comparisons.h"
#include "parshall/expr/kernel.h"
#include "parshall/expr/registry.h"
#include "parshall/types/arrow_types.h"

namespace parshall {
namespace {

const Expr* TextInRange(ExprPool& pool, const Expr* text, const Limits& limits) {
  const auto test = [limits, low = limits.low ? limits.low->ToDouble() : -HUGE_VAL,
                     high = limits.high ? limits.high->ToDouble()
                                        : HUGE_VAL](Text cell) -> Outcome<bool> {
    std::optional<double> near = UsualDouble(cell);
    if (!near) near = ParseDouble(cell);
    if (!near) return kNotANumber;
    // Rounding keeps order, so the digits matter only when the doubles are equal.
    const auto exact = *near == low || *near == high ? ExactNumber::Parse(cell) : std::nullopt;
    if (!exact) return *near >= low && *near <= high;
    return (!limits.low || *exact >= *limits.low) && (!limits.high || *exact <= *limits.high);
  };
  return pool.Call({"text range", {Join(limits.Key(), " ")}}, Kind::kBoolean, {text},
                   RowKernel<bool, Text>(test));
}

/// The same integers, without their unit.
const Expr* AsCount(ExprPool& pool, const Expr* time) {
  return pool.Call(Op::kAsCount, Kind::kBigInt, {time}, SameValues);
}

/// The member as a value of the column's type; empty if that type has no such value.
std::optional<Scalar> MemberAs(const Value& member, const Expr* column) {
  const Type& type = column->type;
  const std::string text = ToString(member);
  const std::optional<ExactNumber> number =
      type.is_exact_number() ? ExactNumber::Parse(text) : std::nullopt;
  if (number) {
    const Int128 unscaled = number->Scaled(type.scale, Rounding::kFloor);
    if (ExactNumber::OfDecimal(unscaled, type.scale) != *number) return std::nullopt;
    if (type.is(Kind::kDecimal)) return unscaled;
    const auto integer = static_cast<int64_t>(unscaled);
    return integer == unscaled ? std::optional<Scalar>(integer) : std::nullopt;
  }
  const bool fits = !type.is_datetime() || ParseTimestamp(text, DateSyntax::kStrict);
  // A pool of its own, as every evaluator of the plan's pool makes room for each of its nodes.
  ExprPool pool;
  const Expr* constant = Cast(pool, pool.Literal(text, Kind::kString), type);
  if (!fits || !constant->literal) {
    TypeError(Concat("type error: ", column->text, " is ", Described(type), ", and ", Quoted(text),
                     " is not"));
  }
  return constant->literal;
}

const Expr* TextAmong(ExprPool& pool, const Expr* text, const std::vector<Value>& members) {
  std::vector<Scalar> strings;
  std::vector<ExactNumber> numbers;
  Operation op = "text in";
  for (const Value& member : members) {
    strings.emplace_back(ToString(member));
    if (const auto* truth = std::get_if<bool>(&member)) {
      strings.emplace_back(*truth ? "True" : "False");
      strings.emplace_back(*truth ? "TRUE" : "FALSE");
    }
    if (const auto number = ExactNumberOf(member))
      op.constants.emplace_back(numbers.emplace_back(*number).ToString());
  }
  const Expr* as_written = InSet(pool, text, strings);
  if (numbers.empty()) return as_written;
  std::ranges::sort(numbers);
  const Expr* by_value =
      pool.Call(op, Kind::kBoolean, {text}, RowKernel<bool, Text>([numbers](Text cell) {
                  const auto number = ExactNumber::Parse(cell);
                  return number && std::ranges::binary_search(numbers, *number);
                }));
  return Apply(pool, "or", {as_written, by_value});
}

const Expr* WithinClosed(ExprPool& pool, const Expr* value, const Limits& limits) {
  if (limits.kind == Kind::kTimeInterval) {
    return NumberInRange(pool, MicrosToBound(pool, value, limits), limits.low, limits.high);
  }
  const bool numeric = limits.kind == Kind::kDecimal;
  RequireValues(value);
  value = numeric ? Written(value) : OrderableText(pool, value);
  const Type& type = value->type;
  if (type.is(Kind::kNull)) return pool.Literal({}, Kind::kBoolean);
  if (numeric && type.is(Kind::kString)) return TextInRange(pool, value, limits);
  if (numeric && type.is_number()) return NumberInRange(pool, value, limits.low, limits.high);
  if (numeric || !(type.is_datetime() || type.is(Kind::kString))) {
    TypeError(Concat("type error: ", value->text, " is ", Described(type), ", but the bounds are ",
                     numeric ? "numbers" : "dates", AdviceOnTimeBounds(type)));
  }
  value = type.is_datetime() ? Cast(pool, value, limits.kind)
                             : pool.Call("read", limits.kind, {value}, CellKernel(limits.kind));
  return NumberInRange(pool, AsCount(pool, value), limits.low, limits.high);
}

}  // namespace

const Expr* WithinLimits(ExprPool& pool, const Expr* value, const Limits& limits) {
  value = AsPlainCells(pool, value);
  if (const Expr* test = PreciselyWithin(pool, value, limits)) return test;
  Limits closed = limits;
  closed.low_open = closed.high_open = false;
  Exprs tests = {WithinClosed(pool, value, closed)};
  for (const auto& edge : {limits.low_open ? limits.low : std::nullopt,
                           limits.high_open ? limits.high : std::nullopt}) {
    if (!edge) continue;
    closed.low = closed.high = edge;
    tests.push_back(Apply(pool, "not", {WithinClosed(pool, value, closed)}));
  }
  return tests.size() == 1 ? tests[0] : Apply(pool, "and", tests);
}

const Expr* ReadsAs(ExprPool& pool, const Expr* value, const Type& type,
                    const std::string& format) {
  if (type.is_datetime() && format.empty()) RequireValues(value);
  value = type.is_number() ? Written(value) : WrittenAsKey(value);
  if (value->type.is(Kind::kNull)) return pool.Literal({}, Kind::kBoolean);
  const bool is_text = value->type.is(Kind::kString);
  if (is_text && type.is_datetime() && format.empty()) {
    const auto parse = type.is(Kind::kDate) ? ParseDate : ParseTimestamp;
    return pool.Call({"reads as", {type.ToString()}}, Kind::kBoolean, {value},
                     RowKernel<bool, Text>([parse](Text cell) {
                       return parse(cell, DateSyntax::kStrict).has_value();
                     }));
  }
  const Expr* text = Cast(pool, value, Kind::kString);
  const Expr* read = nullptr;
  if (!format.empty()) {
    read = Apply(pool, "try_to_timestamp",
                 {value->type.is_datetime() ? value : text, pool.Literal(format, Kind::kString)});
  } else if (value->type.is_number() && type.is_datetime()) {
    return ReadsAs(pool, text, type, format);
  } else if (value->type.is_number() && type.is_integer()) {
    // CAST alone would cut 1.5 to 1.
    read = Apply(pool, "nullif",
                 {Apply(pool, "=", {TryCast(pool, value, type), value}),
                  pool.Literal(false, Kind::kBoolean)});
  } else {
    read = TryCast(pool, value, type);
  }
  return Apply(pool, "if",
               {Apply(pool, "isnull", {value}), pool.Literal({}, Kind::kBoolean),
                Apply(pool, "isnotnull", {read})});
}

const Expr* AmongValues(ExprPool& pool, const Expr* value, std::vector<Value> members,
                        bool ignore_case) {
  value = Written(value);
  if (const Expr* test = PreciselyAmong(pool, value, members)) return test;
  if (ignore_case && value->type.is(Kind::kString)) {
    value = Apply(pool, "lower", {value});
    for (Value& member : members) {
      const auto* text = std::get_if<std::string>(&member);
      if (text == nullptr) continue;
      if (FindInvalidUtf8(*text) != Text::npos) TypeError(Concat(Quoted(*text), " is not UTF-8"));
      ExprPool scratch;
      member = std::get<std::string>(
          *Apply(scratch, "lower", {scratch.Literal(*text, Kind::kString)})->literal);
    }
  }
  if (value->type.is(Kind::kNull)) return pool.Literal({}, Kind::kBoolean);
  if (value->type.layout() == Layout::kText) return TextAmong(pool, value, members);
  if (value->type.is_opaque() || value->type.is_interval()) {
    TypeError(Concat("type error: ", value->text, " is ", Described(value->type),
                     ", which cannot be looked up in a set"));
  }
  std::vector<Scalar> constants;
  for (const Value& member : members) {
    if (std::optional<Scalar> constant = MemberAs(member, value)) constants.push_back(*constant);
  }
  return InSet(pool, value, constants);
}

}  // namespace parshall
