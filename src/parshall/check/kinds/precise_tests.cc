#include "parshall/check/kinds/precise_tests.h"

#include <algorithm>
#include <optional>
#include <string>

#include "parshall/base/calendar.h"
#include "parshall/base/strings.h"
#include "parshall/check/kinds/column_tests.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/functions/comparisons.h"
#include "parshall/expr/nanoseconds.h"

namespace parshall {
namespace {

/// The first or the last nanosecond of a bound, which is a whole day if it is a date.
Int128 EdgeInNanos(const ExactNumber& micros, const std::string& text, bool last) {
  const bool ends_day = last && ParseDate(text, DateSyntax::kStrict);
  return micros.Scaled(3, Rounding::kFloor) + (ends_day ? 999 : NanosPastMicros(text));
}

}  // namespace

const Expr* PreciselyWithin(ExprPool& pool, const Expr* value, const Limits& limits) {
  if (limits.kind != Kind::kTimestamp || !value->type.is_datetime() || !HasNanos(value)) {
    return nullptr;
  }
  std::optional<ExactNumber> low;
  std::optional<ExactNumber> high;
  if (limits.low) {
    const Int128 edge = EdgeInNanos(*limits.low, limits.low_text, limits.low_open);
    low = ExactNumber::OfDecimal(edge + (limits.low_open ? 1 : 0), 0);
  }
  if (limits.high) {
    const Int128 edge = EdgeInNanos(*limits.high, limits.high_text, !limits.high_open);
    high = ExactNumber::OfDecimal(edge - (limits.high_open ? 1 : 0), 0);
  }
  return NumberInRange(pool, InNanos(pool, value), low, high);
}

const Expr* PreciselyAmong(ExprPool& pool, const Expr* value, const std::vector<Value>& members) {
  const auto is_long = [](const Value& member) {
    const std::optional<ExactNumber> number = ExactNumberOf(member);
    return number && !FitsDigits(number->Scaled(0, Rounding::kFloor), kMaxDigits);
  };
  if (value->type == Type::Decimal(kMaxDigits, 0) && std::ranges::any_of(members, is_long)) {
    return AmongValues(pool, Cast(pool, value, Kind::kString), members, /*ignore_case=*/false);
  }
  if (!value->type.is_datetime() || !HasNanos(value)) return nullptr;
  std::vector<Scalar> instants;
  instants.reserve(members.size());
  for (const Value& member : members) {
    const std::string text = ToString(member);
    const std::optional<int64_t> micros = ParseTimestamp(text, DateSyntax::kStrict);
    if (!micros) {
      TypeError(
          Concat("type error: ", value->text, " is timestamp, and ", Quoted(text), " is not"));
    }
    instants.emplace_back(Int128{*micros} * 1000 + NanosPastMicros(text));
  }
  return InSet(pool, InNanos(pool, value), instants);
}

}  // namespace parshall
