#include "parshall/base/calendar.h"

#include <algorithm>
#include <array>
#include <chrono>

#include "parshall/base/number.h"
#include "parshall/base/strings.h"

namespace parshall {
namespace {

// The calendar repeats every 400 years, so std::chrono only ever sees the cycle from 1970.
constexpr int64_t kDaysPerCycle = 146'097;

class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}
  bool done() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  bool Skip(std::string_view word) {
    const bool found = rest_.starts_with(word);
    if (found) rest_.remove_prefix(word.size());
    return found;
  }

  bool Number(size_t fewest, size_t most, int64_t* value) {
    size_t digits = 0;
    *value = 0;
    for (; digits < most && digits < rest_.size() && IsDigit(rest_[digits]); ++digits) {
      *value = *value * 10 + (rest_[digits] - '0');
    }
    rest_.remove_prefix(digits);
    return digits >= fewest;
  }

  /// Digits past the sixth are dropped.
  int64_t Micros() {
    int64_t micros = 0;
    int64_t digit = 0;
    for (int64_t unit = 100'000; Number(1, 1, &digit); unit /= 10) micros += digit * unit;
    return micros;
  }

 private:
  std::string_view rest_;
};

std::optional<int64_t> ReadDate(Cursor& in, DateSyntax syntax) {
  const bool strict = syntax == DateSyntax::kStrict;
  const bool negative = !strict && !in.Skip("+") && in.Skip("-");
  CivilDate date;
  if (!in.Number(4, strict ? 4 : 7, &date.year)) return std::nullopt;
  if (negative) date.year = -date.year;
  for (int64_t* part : {&date.month, &date.day}) {
    if (in.done() && !strict) break;
    if (!in.Skip("-") || !in.Number(1, 2, part)) return std::nullopt;
  }
  return IsValid(date) ? std::optional(ToDays(date)) : std::nullopt;
}

std::optional<int64_t> ParseZoneOffset(std::string_view text) {
  if (text.empty() || text == "Z") return 0;
  Cursor in(text);
  if ((in.Skip("UTC") || in.Skip("GMT") || in.Skip("UT")) && in.done()) return 0;
  const bool negative = in.Skip("-");
  int64_t hours = 0;
  int64_t minutes = 0;
  if ((!negative && !in.Skip("+")) || !in.Number(1, 2, &hours)) return std::nullopt;
  if (!in.done() && !in.Number(in.Skip(":") ? 1 : 2, 2, &minutes)) return std::nullopt;
  const int64_t offset = hours * kMicrosPerHour + minutes * kMicrosPerMinute;
  if (!in.done() || minutes > 59 || offset > 18 * kMicrosPerHour) return std::nullopt;
  return negative ? -offset : offset;
}

std::string FormatTime(int64_t micros) {
  std::string text = Concat(ZeroPadded(micros / kMicrosPerHour, 2), ":",
                            ZeroPadded(micros / kMicrosPerMinute % 60, 2), ":",
                            ZeroPadded(micros / kMicrosPerSecond % 60, 2));
  if (micros % kMicrosPerSecond == 0) return text;
  text += "." + ZeroPadded(micros % kMicrosPerSecond, 6);
  return text.substr(0, text.find_last_not_of('0') + 1);
}

}  // namespace

int64_t Now() {
  const auto since_epoch = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::microseconds>(since_epoch).count();
}

int64_t DaysInMonth(int64_t year, int64_t month) {
  constexpr std::array<int, 12> kDays = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  const bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
  return kDays[month - 1] + (month == 2 && leap ? 1 : 0);
}

bool IsValid(const CivilDate& date) {
  return date.year > -5'800'000 && date.year < 5'800'000 && date.month >= 1 && date.month <= 12 &&
         date.day >= 1 && date.day <= DaysInMonth(date.year, date.month);
}

int64_t ToDays(const CivilDate& date) {
  const std::chrono::year year(static_cast<int>(1970 + FloorMod(date.year - 1970, 400)));
  const std::chrono::sys_days day =
      year / static_cast<int>(date.month) / static_cast<int>(date.day);
  return FloorDiv(date.year - 1970, 400) * kDaysPerCycle + day.time_since_epoch().count();
}

CivilDate ToCivil(int64_t days) {
  const std::chrono::year_month_day date{
      std::chrono::sys_days(std::chrono::days(FloorMod(days, kDaysPerCycle)))};
  return {.year = static_cast<int>(date.year()) + FloorDiv(days, kDaysPerCycle) * 400,
          .month = static_cast<unsigned>(date.month()),
          .day = static_cast<unsigned>(date.day())};
}

int64_t AddMonths(int64_t days, int64_t months) {
  CivilDate date = ToCivil(days);
  months += date.year * 12 + date.month - 1;
  date.year = FloorDiv(months, 12);
  date.month = FloorMod(months, 12) + 1;
  date.day = std::min(date.day, DaysInMonth(date.year, date.month));
  return ToDays(date);
}

std::string_view MonthName(int64_t month) {
  constexpr std::array<std::string_view, 12> kNames = {
      "January", "February", "March",     "April",   "May",      "June",
      "July",    "August",   "September", "October", "November", "December"};
  return kNames[month - 1];
}

std::string_view WeekdayName(int64_t weekday) {
  constexpr std::array<std::string_view, 7> kNames = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                      "Friday", "Saturday", "Sunday"};
  return kNames[weekday];
}

std::optional<int64_t> MonthNamed(std::string_view word) {
  for (int64_t month = 1; word.size() >= 3 && month <= 12; ++month) {
    if (EqualsIgnoreCase(word, MonthName(month).substr(0, word.size()))) return month;
  }
  return std::nullopt;
}

std::optional<int64_t> ParseDate(std::string_view text, DateSyntax syntax) {
  Cursor in(Trim(text));
  const std::optional<int64_t> days = ReadDate(in, syntax);
  const bool ends = in.done() || (syntax == DateSyntax::kCast && (in.Skip(" ") || in.Skip("T")));
  return ends ? days : std::nullopt;
}

std::optional<int64_t> ParseTimestamp(std::string_view text, DateSyntax syntax) {
  Cursor in(Trim(text));
  const std::optional<int64_t> days = ReadDate(in, syntax);
  if (!days) return std::nullopt;
  if (in.done()) return ToMicros(*days, 0);
  int64_t hour = 0;
  int64_t minute = 0;
  int64_t second = 0;
  if (!(in.Skip(" ") || in.Skip("T")) || !in.Number(1, 2, &hour)) return std::nullopt;
  if (!in.done() && !(in.Skip(":") && in.Number(1, 2, &minute))) return std::nullopt;
  // Spark takes a zone only after the seconds; ISO 8601 allows one after the minutes.
  const bool has_seconds = in.Skip(":");
  if (has_seconds ? !in.Number(1, 2, &second) : (!in.done() && syntax == DateSyntax::kCast)) {
    return std::nullopt;
  }
  const int64_t micros = has_seconds && in.Skip(".") ? in.Micros() : 0;
  const std::optional<int64_t> offset = ParseZoneOffset(Trim(in.rest()));
  if (!offset || hour > 23 || minute > 59 || second > 59) return std::nullopt;
  return ToMicros(*days,
                  ((hour * 60 + minute) * 60 + second) * kMicrosPerSecond + micros - *offset);
}

std::string ZeroPadded(int64_t value, size_t width) {
  const std::string digits = std::to_string(value);
  return std::string(width - std::min(width, digits.size()), '0') + digits;
}

std::string FormatDate(int64_t days) {
  if (days >= INT32_MAX || days <= -INT32_MAX) return days < 0 ? "-infinity" : "infinity";
  const CivilDate date = ToCivil(days);
  return Concat(date.year < 0 ? "-" : (date.year > 9999 ? "+" : ""),
                ZeroPadded(std::abs(date.year), 4), "-", ZeroPadded(date.month, 2), "-",
                ZeroPadded(date.day, 2));
}

std::string FormatTimestamp(int64_t micros) {
  if (micros == INT64_MAX || micros <= -INT64_MAX) return FormatDate(micros);
  return Concat(FormatDate(FloorDiv(micros, kMicrosPerDay)), " ",
                FormatTime(FloorMod(micros, kMicrosPerDay)));
}

std::string FormatDuration(int64_t micros) {
  return Concat(micros < 0 ? "-" : "", std::to_string(std::abs(micros / kMicrosPerDay)), " ",
                FormatTime(std::abs(micros % kMicrosPerDay)));
}

}  // namespace parshall
