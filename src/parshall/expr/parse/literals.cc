#include "parshall/expr/parse/literals.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "parshall/base/calendar.h"
#include "parshall/base/strings.h"
#include "parshall/expr/expr.h"

namespace parshall {
namespace {

struct Unit {
  std::string_view name;
  Kind kind;
  /// The unit's length, in months or microseconds.
  int64_t size;
};

constexpr std::array<Unit, 9> kUnits = {{{"year", Kind::kMonthInterval, 12},
                                         {"month", Kind::kMonthInterval, 1},
                                         {"week", Kind::kDayInterval, 7 * kMicrosPerDay},
                                         {"day", Kind::kDayInterval, kMicrosPerDay},
                                         {"hour", Kind::kTimeInterval, kMicrosPerHour},
                                         {"minute", Kind::kTimeInterval, kMicrosPerMinute},
                                         {"second", Kind::kTimeInterval, kMicrosPerSecond},
                                         {"millisecond", Kind::kTimeInterval, 1000},
                                         {"microsecond", Kind::kTimeInterval, 1}}};

const Unit* FindUnit(std::string_view word) {
  std::string name = Lower(word);
  if (name.ends_with('s')) name.pop_back();
  const auto* unit = std::ranges::find(kUnits, name, &Unit::name);
  return unit == kUnits.end() ? nullptr : unit;
}

Constant DecimalLiteral(std::string_view digits) {
  const ExactNumber number = ExactNumber::Parse(digits).value_or(ExactNumber());
  const size_t mark = digits.find_first_of("eE");
  const std::string_view mantissa = digits.substr(0, mark);
  const size_t point = mantissa.find('.');
  Int128 places = point == std::string_view::npos ? 0 : mantissa.size() - point - 1;
  if (mark != std::string_view::npos) places -= ParseInteger(digits.substr(mark + 1)).value_or(0);
  const auto scale = static_cast<int>(std::clamp<Int128>(places, 0, kMaxDigits + 1));
  const Int128 unscaled = number.Scaled(scale, Rounding::kHalfUp);
  if (scale > kMaxDigits || !FitsDigits(unscaled, kMaxDigits)) {
    TypeError("this number has more than 38 digits");
  }
  int precision = std::max(scale, 1);
  while (!FitsDigits(unscaled, precision)) ++precision;
  return {unscaled, Type::Decimal(precision, scale)};
}

}  // namespace

Constant NumberLiteral(std::string_view text) {
  const std::string_view digits = text.substr(0, text.find_last_of("0123456789.") + 1);
  const std::string suffix = Lower(text.substr(digits.size()));
  const bool exponent = digits.find_first_of("eE") != std::string_view::npos;
  if (suffix == "d" || suffix == "f" || (suffix.empty() && exponent)) {
    double value = ParseDouble(digits).value_or(0);
    if (suffix == "f") value = static_cast<float>(value);
    if (std::isinf(value)) TypeError("this number is too large");
    return {value, suffix == "f" ? Kind::kFloat : Kind::kDouble};
  }
  const std::optional<int64_t> integer = ParseInteger(digits);
  if (suffix == "bd" || (suffix.empty() && !integer)) return DecimalLiteral(digits);
  Type type = suffix == "y" ? Kind::kTinyInt : (suffix == "s" ? Kind::kSmallInt : Kind::kBigInt);
  if (!integer || !type.Holds(*integer)) TypeError("this number is not a " + type.ToString());
  if (suffix.empty() && Type(Kind::kInt).Holds(*integer)) type = Kind::kInt;
  return {*integer, type};
}

bool IsIntervalUnit(std::string_view word) { return FindUnit(word) != nullptr; }

Constant IntervalLiteral(std::string_view text) {
  std::istringstream words{std::string(text)};
  std::optional<Type> type;
  Int128 total = 0;
  for (std::string amount, name; words >> amount; name.clear()) {
    words >> name;
    const Unit* unit = FindUnit(name);
    const std::optional<ExactNumber> number = ExactNumber::Parse(amount);
    if (unit == nullptr || !number || (!ParseInteger(amount) && unit->name != "second")) {
      TypeError("an interval is written in whole amounts and units, as in INTERVAL 36 HOURS");
    }
    type = CommonType(type.value_or(unit->kind), unit->kind);
    if (!type) TypeError("one interval cannot mix years or months with days or less");
    const Int128 part = number->Scaled(unit->name == "second" ? 6 : 0, Rounding::kTowardZero);
    if (!FitsDigits(part, 20)) TypeError("this interval is too long");
    total += unit->name == "second" ? part : part * unit->size;
  }
  if (!type) TypeError("this interval is empty");
  const auto length = static_cast<int64_t>(total);
  if (length != total || !type->Holds(length)) TypeError("this interval is too long");
  return {length, *type};
}

Constant IntervalLiteral(std::string_view text, std::string_view from, std::string_view to) {
  const Unit* unit = FindUnit(from);
  const Unit* last = FindUnit(to);
  text = Trim(text);
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  std::string spelt;
  for (; unit != nullptr && last != nullptr && unit <= last && !text.empty(); ++unit) {
    const size_t end = unit == last ? text.size() : text.find_first_of("-: ");
    if (end == std::string_view::npos) break;
    spelt += Concat(negative ? " -" : " ", text.substr(0, end), " ", unit->name);
    if (unit == last) return IntervalLiteral(spelt);
    text.remove_prefix(end + 1);
  }
  TypeError(Concat("this is not an interval of the form ", Upper(from), " TO ", Upper(to)));
}

}  // namespace parshall
