#include "parshall/check/limits.h"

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
  if (bound == Value() || ToDouble(bound) == (name == "min" ? -HUGE_VAL : HUGE_VAL))
    return std::nullopt;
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
    : low_text(ToString(bounds.min)), high_text(ToString(bounds.max)) {
  const std::optional<Point> min = ReadBound(bounds.min, "min");
  const std::optional<Point> max = ReadBound(bounds.max, "max");
  if (!min && !max) TypeError("it needs min, max or both");
  if (min && max && (min->kind == Kind::kDecimal) != (max->kind == Kind::kDecimal)) {
    TypeError("min and max must both be numbers or both be dates");
  }
  if (min) kind = std::max(kind, min->kind);
  if (max) kind = std::max(kind, max->kind);
  if (min) low = Convert(*min, kind);
  if (max) high = Convert(*max, kind, kMicrosPerDay - 1);
  if (low && high && *low > *high) TypeError(Concat("min ", low_text, " is above max ", high_text));
}

Limits Limits::OfNumbers(const Bounds& bounds) {
  Limits limits(bounds);
  if (limits.kind != Kind::kDecimal) TypeError("min and max must be numbers");
  return limits;
}

std::string Limits::Describe() const {
  if (!high) return "at least " + low_text;
  if (!low) return "at most " + high_text;
  return low == high ? "exactly " + low_text : Concat("between ", low_text, " and ", high_text);
}

std::vector<std::string> Limits::Key() const {
  return {Type(kind).ToString(), low ? low->ToString() : "", high ? high->ToString() : ""};
}

std::optional<std::string> Limits::Violation(const Value& value) const {
  const std::optional<double> real = ToDouble(value);
  if (value == Value() || (real && std::isnan(*real))) return "which is not " + Describe();
  bool below = false;
  bool above = false;
  const std::optional<Point> point = PointOf(value);
  const bool is_float = std::holds_alternative<float>(value);
  if (real && kind == Kind::kDecimal && (is_float || std::holds_alternative<double>(value))) {
    const auto rounded = [&](const ExactNumber& bound) -> double {
      return is_float ? static_cast<float>(bound.ToDouble()) : bound.ToDouble();
    };
    below = low && *real < rounded(*low);
    above = high && *real > rounded(*high);
  } else if (point && (point->kind == Kind::kDecimal) == (kind == Kind::kDecimal)) {
    below = low && Convert(*point, kind) < *low;
    above = high && Convert(*point, kind) > *high;
  } else {
    TypeError(Concat("type error: the value ", Quoted(ToString(value)), " is not a ",
                     kind == Kind::kDecimal ? "number" : "date",
                     " as the bounds are; CAST the column inside the aggregate"));
  }
  if (below) return "below the minimum " + low_text;
  if (above) return "above the maximum " + high_text;
  return std::nullopt;
}

}  // namespace parshall
