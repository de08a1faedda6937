#include "parshall/check/kinds/limits.h"

#include <cmath>

#include "parshall/base/calendar.h"
#include "parshall/base/strings.h"
#include "parshall/expr/expr.h"

namespace parshall {
namespace {

struct Point {
  Kind kind;
  ExactNumber at;
};

std::optional<Point> PointOf(const Value& value) {
  if (const auto number = ExactNumberOf(value)) return Point{Kind::kDecimal, *number};
  if (const auto* date = std::get_if<Date>(&value)) {
    return Point{Kind::kDate, ExactNumber::OfDecimal(date->days_since_epoch, 0)};
  }
  if (const auto* time = std::get_if<Timestamp>(&value)) {
    return Point{Kind::kTimestamp, ExactNumber::OfDecimal(time->micros_since_epoch, 0)};
  }
  return std::nullopt;
}

/// Empty if it is not set, or is the infinity on its own side.
std::optional<Point> ReadBound(const Value& bound, const std::string& name) {
  if (bound == Value()) return std::nullopt;
  if ((name == "min" && ToDouble(bound) == -HUGE_VAL) ||
      (name == "max" && ToDouble(bound) == HUGE_VAL)) {
    return std::nullopt;
  }
  Value typed = bound;
  if (const auto* text = std::get_if<std::string>(&bound)) {
    typed = Decimal{*text};
    if (const auto time = ParseTimestamp(*text, DateSyntax::kStrict)) typed = Timestamp{*time};
    if (const auto date = ParseDate(*text, DateSyntax::kStrict)) typed = Date{*date};
  }
  if (std::optional<Point> point = PointOf(typed)) return point;
  TypeError(Concat(name, " must be a finite number, a date (yyyy-mm-dd) or a timestamp, not ",
                   Quoted(ToString(bound))));
}

/// A date is its midnight, and a timestamp's date is the day that holds it.
ExactNumber Convert(const Point& point, Kind kind, int64_t time_of_day = 0) {
  if (point.kind == kind) return point.at;
  const Int128 at = point.at.Scaled(0, Rounding::kFloor);
  return ExactNumber::OfDecimal(kind == Kind::kDate ? Divide(at, kMicrosPerDay, Rounding::kFloor)
                                                    : at * kMicrosPerDay + time_of_day,
                                0);
}

}  // namespace

std::optional<ExactNumber> ExactNumberOf(const Value& value) {
  if (std::holds_alternative<std::string>(value) || !ToDouble(value)) return std::nullopt;
  return ExactNumber::Parse(ToString(value));
}

Limits::Limits(const Bounds& bounds)
    : low_open(bounds.above != Value()), high_open(bounds.below != Value()) {
  if (low_open && bounds.min != Value()) TypeError("give min or above, not both");
  if (high_open && bounds.max != Value()) TypeError("give max or below, not both");
  const Value& lower = low_open ? bounds.above : bounds.min;
  const Value& upper = high_open ? bounds.below : bounds.max;
  low_text = ToString(lower);
  high_text = ToString(upper);
  const std::optional<Point> min = ReadBound(lower, low_open ? "above" : "min");
  const std::optional<Point> max = ReadBound(upper, high_open ? "below" : "max");
  if (!min && !max) TypeError("it needs min, max or both, or above or below in their place");
  if (min && max && (min->kind == Kind::kDecimal) != (max->kind == Kind::kDecimal)) {
    TypeError("min and max must both be numbers or both be dates");
  }
  if (min) kind = std::max(kind, min->kind);
  if (max) kind = std::max(kind, max->kind);
  if (min) low = Convert(*min, kind, low_open ? kMicrosPerDay - 1 : 0);
  if (max) high = Convert(*max, kind, high_open ? 0 : kMicrosPerDay - 1);
  if (!low || !high) return;
  if ((low_open || high_open) && *low >= *high) TypeError("nothing is " + Describe());
  if (*low > *high) TypeError(Concat("min ", low_text, " is above max ", high_text));
}

Limits Limits::OfNumbers(const Bounds& bounds) {
  Limits limits(bounds);
  if (limits.kind != Kind::kDecimal) TypeError("min and max must be numbers");
  return limits;
}

Limits Limits::OfShares(const Bounds& bounds) {
  Limits limits = OfNumbers(bounds);
  for (const auto& bound : {limits.low, limits.high}) {
    if (bound && !(bound->ToDouble() >= 0 && bound->ToDouble() <= 1)) {
      TypeError("min and max are shares from 0 to 1; write 95% as 0.95");
    }
  }
  return limits;
}

std::string Limits::Describe() const {
  const std::string lower = (low_open ? "above " : "at least ") + low_text;
  const std::string upper = (high_open ? "below " : "at most ") + high_text;
  if (!high || !low) return high ? upper : lower;
  if (low_open || high_open) return Concat(lower, " and ", upper);
  return low == high ? "exactly " + low_text : Concat("between ", low_text, " and ", high_text);
}

std::vector<std::string> Limits::Key() const {
  return {Type(kind).ToString(), low ? (low_open ? ">" : "") + low->ToString() : "",
          high ? (high_open ? "<" : "") + high->ToString() : ""};
}

double Limits::Distance(const Value& value) const {
  const std::optional<Point> point = PointOf(value);
  if (!point) return HUGE_VAL;
  const double at = Convert(*point, kind).ToDouble();
  return std::max(low ? low->ToDouble() - at : 0, high ? at - high->ToDouble() : 0);
}

std::optional<std::string> Limits::Violation(const Value& value) const {
  const std::optional<double> real = ToDouble(value);
  if (value == Value() || (real && std::isnan(*real))) return "which is not " + Describe();
  auto to_low = std::partial_ordering::greater;
  auto to_high = std::partial_ordering::less;
  const std::optional<Point> point = PointOf(value);
  const bool is_float = std::holds_alternative<float>(value);
  if (real && kind == Kind::kDecimal && (is_float || std::holds_alternative<double>(value))) {
    const auto rounded = [&](const ExactNumber& bound) -> double {
      return is_float ? static_cast<float>(bound.ToDouble()) : bound.ToDouble();
    };
    if (low) to_low = *real <=> rounded(*low);
    if (high) to_high = *real <=> rounded(*high);
  } else if (point && (point->kind == Kind::kDecimal) == (kind == Kind::kDecimal)) {
    if (low) to_low = Convert(*point, kind) <=> *low;
    if (high) to_high = Convert(*point, kind) <=> *high;
  } else {
    TypeError(Concat("type error: the value is not a ", kind == Kind::kDecimal ? "number" : "date",
                     " as the bounds are; CAST the column inside the aggregate"));
  }
  if (low_open && to_low <= 0) return "which is not above " + low_text;
  if (high_open && to_high >= 0) return "which is not below " + high_text;
  if (to_low < 0) return "below the minimum " + low_text;
  if (to_high > 0) return "above the maximum " + high_text;
  return std::nullopt;
}

}  // namespace parshall
