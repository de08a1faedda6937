#include "parshall/base/value.h"

#include "parshall/base/calendar.h"
#include "parshall/base/number.h"
#include "parshall/base/overloaded.h"

namespace parshall {

std::optional<double> ToDouble(const Value& value) {
  if (const auto* integer = std::get_if<int64_t>(&value)) return static_cast<double>(*integer);
  if (const auto* single = std::get_if<float>(&value)) return *single;
  if (const auto* real = std::get_if<double>(&value)) return *real;
  if (const auto* decimal = std::get_if<Decimal>(&value)) return ParseDouble(decimal->text);
  return std::nullopt;
}

std::string ToString(const Value& value) {
  return std::visit(Overloaded{
                        [](std::monostate) -> std::string { return "NULL"; },
                        [](bool v) -> std::string { return v ? "true" : "false"; },
                        [](int64_t v) { return std::to_string(v); },
                        [](float v) { return FormatLikeJava(v, true); },
                        [](double v) { return FormatDouble(v); },
                        [](const Decimal& v) { return v.text; },
                        [](const std::string& v) { return v; },
                        [](Date v) { return FormatDate(v.days_since_epoch); },
                        [](Timestamp v) { return FormatTimestamp(v.micros_since_epoch); },
                        [](Duration v) { return FormatDuration(v.micros); },
                    },
                    value);
}

}  // namespace parshall
