#pragma once

// The proleptic Gregorian calendar in UTC. Dates are days and timestamps are microseconds since
// 1970. std::chrono stops at the year 32767, and Spark does not.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace parshall {

inline constexpr int64_t kMicrosPerSecond = 1'000'000;
inline constexpr int64_t kMicrosPerMinute = 60 * kMicrosPerSecond;
inline constexpr int64_t kMicrosPerHour = 60 * kMicrosPerMinute;
inline constexpr int64_t kMicrosPerDay = 24 * kMicrosPerHour;

inline int64_t FloorDiv(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }
inline int64_t FloorMod(int64_t a, int64_t b) { return a % b + (a % b < 0 ? b : 0); }

struct CivilDate {
  int64_t year = 1970;
  int64_t month = 1;
  int64_t day = 1;
};

int64_t Now();

int64_t DaysInMonth(int64_t year, int64_t month);
bool IsValid(const CivilDate& date);
int64_t ToDays(const CivilDate& date);
CivilDate ToCivil(int64_t days);
/// The 31st plus one month is the last day of a shorter month.
int64_t AddMonths(int64_t days, int64_t months);
/// Monday is 0.
inline int64_t Weekday(int64_t days) { return FloorMod(days + 3, 7); }
/// In English, for a month from 1 and a weekday from 0.
std::string_view MonthName(int64_t month);
std::string_view WeekdayName(int64_t weekday);
/// The month's number from 1, for an English name or its first three letters or more.
std::optional<int64_t> MonthNamed(std::string_view word);
/// The timestamp, or nothing on overflow.
inline std::optional<int64_t> ToMicros(int64_t days, int64_t time_of_day) {
  const __int128_t micros = __int128_t{days} * kMicrosPerDay + time_of_day;
  if (micros != static_cast<int64_t>(micros)) return std::nullopt;
  return static_cast<int64_t>(micros);
}

/// kCast takes what Spark's CAST takes, down to a bare year. kStrict wants year, month and day,
/// and after a date nothing more.
enum class DateSyntax : uint8_t { kCast, kStrict };
std::optional<int64_t> ParseDate(std::string_view text, DateSyntax syntax);
std::optional<int64_t> ParseTimestamp(std::string_view text, DateSyntax syntax);

std::string ZeroPadded(int64_t value, size_t width);
std::string FormatDate(int64_t days);
std::string FormatTimestamp(int64_t micros);
/// "1 02:03:04.5": days, then the time.
std::string FormatDuration(int64_t micros);

}  // namespace parshall
