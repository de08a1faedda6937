#include "parshall/check/same_rows/allowance.h"

#include <algorithm>
#include <cmath>

#include "parshall/base/calendar.h"
#include "parshall/base/overloaded.h"
#include "parshall/base/spans.h"
#include "parshall/base/strings.h"
#include "parshall/check/keys/matching.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/cells/cells.h"
#include "parshall/expr/nanoseconds.h"
#include "parshall/expr/wrapped_times.h"
#include "parshall/types/arrow_types.h"

namespace parshall {
namespace {

/// NaN for what is no number.
double RoughValue(const Scalar& value, int scale) {
  return std::visit(
      Overloaded{[](double real) { return real; },
                 [](int64_t integer) { return static_cast<double>(integer); },
                 [scale](Int128 unscaled) { return DecimalToDouble(unscaled, scale); },
                 [](const std::string& text) { return ParseDouble(text).value_or(NAN); },
                 [](auto) { return double{NAN}; }},
      value);
}

Int128 ScaledValue(const Scalar& value, const Type& type, int scale) {
  const std::optional<ExactNumber> number = ExactNumber::Parse(ToString(ToValue(value, type)));
  return number.value_or(ExactNumber()).Scaled(scale, Rounding::kHalfUp);
}

}  // namespace

Allowance::Allowance(const std::string& column, const std::string& amount) {
  std::optional<ExactNumber> number = ExactNumber::Parse(amount);
  if (const std::optional<Span> span = ParseSpan(amount); !number && span && span->months == 0) {
    number = ExactNumber::OfDecimal(span->nanos, 0);
    is_time_ = true;
  }
  if (!number || *number < ExactNumber()) {
    TypeError(Concat("within takes for ", Quoted(column),
                     " a number that is not negative, or a length of time such as 1s, not ",
                     Quoted(amount)));
  }
  amount_ = *number;
  rough_amount_ = amount_.ToDouble();
}

std::pair<const Expr*, const Expr*> Allowance::Match(ExprPool& pool, const Expr* column,
                                                     ExprPool& other_pool,
                                                     const Expr* other) const {
  for (const Expr* side : {column, other}) {
    const Type& type = side->type;
    const bool is_time = type.is_datetime() || type.is_duration() || IsTimeOfDay(type);
    if (type.is(Kind::kString) || type.is(Kind::kNull) || (is_time_ ? is_time : type.is_number()))
      continue;
    TypeError(Concat("type error: ", side->text, " is ", FullName(type), ", and its within is for ",
                     is_time_ ? "times" : "numbers; a length of time has a unit, as 1s has"));
  }
  const std::optional<Type> common = CommonType(Written(column)->type, Written(other)->type);
  const auto is_text = [](const Expr* side) { return Written(side)->type.is(Kind::kString); };
  if (!is_time_ || !common || is_text(column) || is_text(other))
    return AsMatchingKeys(pool, column, other_pool, other);
  const Type type = common->is_duration() ? *common : Kind::kTimestamp;
  return {AsWideNanos(pool, Cast(pool, column, type)),
          AsWideNanos(other_pool, Cast(other_pool, other, type))};
}

Scalar Allowance::AsNumber(const Scalar& value) const {
  const auto* text = std::get_if<std::string>(&value);
  if (!is_time_ || text == nullptr) return value;
  if (const std::optional<int64_t> micros = ParseTimestamp(*text, DateSyntax::kStrict))
    return Int128{*micros} * 1000 + NanosPastMicros(*text);
  const std::optional<Int128> nanos = ParseDuration(*text);
  return nanos ? Scalar(*nanos) : Scalar();
}

bool Allowance::Admits(const Scalar& a, const Scalar& b, const Type& type) const {
  const Scalar first = AsNumber(a);
  const Scalar second = AsNumber(b);
  const double x = RoughValue(first, type.scale);
  const double y = RoughValue(second, type.scale);
  if (!std::isfinite(x) || !std::isfinite(y)) return false;
  const double size = std::max({std::abs(x), std::abs(y), rough_amount_});
  const double excess = std::abs(x - y) - rough_amount_;
  const double noise = size * (type.is(Kind::kFloat) ? 1e-6 : 1e-15);
  if (std::abs(excess) > noise || size == 0) return excess <= 0;
  const int scale = kMaxDigits - 2 - static_cast<int>(std::floor(std::log10(size)));
  const Int128 distance = ScaledValue(first, type, scale) - ScaledValue(second, type, scale);
  return std::max(distance, -distance) <= amount_.Scaled(scale, Rounding::kFloor);
}

}  // namespace parshall
