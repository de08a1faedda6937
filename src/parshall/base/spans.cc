#include "parshall/base/spans.h"

#include <algorithm>
#include <array>

#include "parshall/base/calendar.h"
#include "parshall/base/strings.h"

namespace parshall {
namespace {

constexpr int64_t kNanosInSecond = 1000 * kMicrosPerSecond;
constexpr int64_t kNanosInMinute = 1000 * kMicrosPerMinute;
constexpr int64_t kNanosInHour = 1000 * kMicrosPerHour;
constexpr int64_t kNanosInDay = 1000 * kMicrosPerDay;

struct SpanUnit {
  std::string_view symbol;
  std::string_view name;
  int64_t nanos = 0;
  int64_t months = 0;
};

constexpr std::array<SpanUnit, 11> kSpanUnits = {{{"d", "day", kNanosInDay},
                                                  {"h", "hour", kNanosInHour},
                                                  {"m", "minute", kNanosInMinute},
                                                  {"s", "second", kNanosInSecond},
                                                  {"ms", "millisecond", 1'000'000},
                                                  {"us", "microsecond", 1000},
                                                  {"ns", "nanosecond", 1},
                                                  {"min", "minute", kNanosInMinute},
                                                  {"w", "week", 7 * kNanosInDay},
                                                  {"month", "month", 0, 1},
                                                  {"year", "year", 0, 12}}};

/// A symbol has its case, as M may be meant as months.
const SpanUnit* FindSpanUnit(std::string_view word) {
  const bool is_plural = word.ends_with('s') || word.ends_with('S');
  const std::string_view name = word.substr(0, word.size() - (is_plural ? 1 : 0));
  const auto* unit = std::ranges::find_if(kSpanUnits, [&](const SpanUnit& known) {
    return word == known.symbol || EqualsIgnoreCase(name, known.name);
  });
  return unit == kSpanUnits.end() ? nullptr : unit;
}

/// Each method takes something off the front of the text.
struct SpanReader {
  bool Skip(std::string_view word) {
    const bool found = rest.starts_with(word);
    if (found) rest.remove_prefix(word.size());
    return found;
  }

  std::string_view Run(bool (*belongs)(char)) {
    const std::string_view run(rest.begin(), std::ranges::find_if_not(rest, belongs));
    rest.remove_prefix(run.size());
    return run;
  }

  int Sign() { return !Skip("+") && Skip("-") ? -1 : 1; }

  /// A number in billionths, whose whole part has `digits` digits if that is given.
  std::optional<Int128> Amount(size_t digits = 0) {
    const std::string_view whole = Run(IsDigit);
    const std::optional<int64_t> count = ParseInteger(whole);
    if (!count || (digits != 0 && whole.size() != digits)) return std::nullopt;
    Int128 amount = Int128{*count} * kNanosInSecond;
    if (!Skip(".")) return amount;
    const std::string_view fraction = Run(IsDigit);
    if (fraction.empty() || fraction.size() > 9) return std::nullopt;
    int64_t unit = kNanosInSecond;
    for (const char digit : fraction) amount += Int128{digit - '0'} * (unit /= 10);
    return amount;
  }

  /// Hours, minutes and perhaps seconds, with colons.
  std::optional<Int128> Clock(bool needs_seconds) {
    const std::optional<int64_t> hours = ParseInteger(Run(IsDigit));
    if (!hours || !Skip(":")) return std::nullopt;
    const std::string_view minutes = Run(IsDigit);
    const bool has_seconds = Skip(":");
    const std::optional<Int128> seconds = has_seconds ? Amount(2) : 0;
    if (minutes.size() != 2 || minutes[0] > '5' || !seconds || *seconds >= kNanosInMinute ||
        (needs_seconds && !has_seconds)) {
      return std::nullopt;
    }
    return (Int128{*hours} * 60 + ParseInteger(minutes).value_or(0)) * kNanosInMinute + *seconds;
  }

  std::string_view rest;
};

/// Adds billionths of a unit. False if the sum is too long, or no whole number of its units.
bool AddAmount(Int128 amount, const SpanUnit& unit, Span* span) {
  Int128 nanos = 0;
  if (__builtin_mul_overflow(amount, unit.nanos, &nanos) || nanos % kNanosInSecond != 0 ||
      (unit.months != 0 && amount % kNanosInSecond != 0)) {
    return false;
  }
  span->nanos += nanos / kNanosInSecond;
  const Int128 months = span->months + amount / kNanosInSecond * unit.months;
  span->months = static_cast<int64_t>(months);
  return months <= INT32_MAX && span->nanos / 1000 <= INT64_MAX;
}

/// What follows the P of ISO 8601, without years and months.
std::optional<Int128> ReadIsoDuration(SpanReader in) {
  Span span;
  bool in_time = false;
  do {
    in_time = in_time || in.Skip("T");
    const int sign = in.Sign();
    const std::optional<Int128> amount = in.Amount();
    const std::string_view letter = in.rest.substr(0, 1);
    const bool fits = letter.find_first_of(in_time ? "HMS" : "WD") == 0;
    Span part;
    if (!amount || !fits || !AddAmount(*amount, *FindSpanUnit(Lower(letter)), &part)) return {};
    span.nanos += sign * part.nanos;
    in.Skip(letter);
  } while (!in.rest.empty());
  return span.nanos;
}

/// Python, pandas and PostgreSQL give the days and the clock a sign each.
std::optional<Int128> ReadDaysAndClock(SpanReader in) {
  Int128 days = 0;
  if (const size_t end = in.rest.find(" day"); end != std::string_view::npos) {
    const std::optional<int64_t> count = ParseInteger(in.rest.substr(0, end));
    in.rest.remove_prefix(end + 4);
    in.Skip("s");
    in.Skip(",");
    if (!count || !in.Skip(" ")) return std::nullopt;
    days = *count;
  }
  const int sign = in.Sign();
  const std::optional<Int128> time = in.Clock(/*needs_seconds=*/true);
  if (!time || !in.rest.empty()) return std::nullopt;
  return days * kNanosInDay + sign * *time;
}

}  // namespace

std::optional<Span> ParseSpan(std::string_view text) {
  SpanReader in{Trim(text)};
  const int sign = in.Sign();
  const bool has_spaces = in.rest.find(' ') != std::string_view::npos;
  Span span;
  do {
    const std::optional<Int128> amount = in.Amount();
    in.rest = Trim(in.rest);
    const SpanUnit* unit = FindSpanUnit(in.Run(IsLetter));
    in.rest = Trim(in.rest);
    if (!amount || unit == nullptr || !AddAmount(*amount, *unit, &span)) return std::nullopt;
    if (sign < 0 && has_spaces && !in.rest.empty()) return std::nullopt;
  } while (!in.rest.empty());
  if (span.months != 0 && span.nanos != 0) return std::nullopt;
  return Span{.months = sign * span.months, .nanos = sign * span.nanos};
}

std::string FormatSpan(int64_t micros) {
  if (micros == 0) return "0s";
  const SpanUnit& unit = *std::ranges::find_if(
      kSpanUnits, [&](const SpanUnit& known) { return micros % (known.nanos / 1000) == 0; });
  return Concat(std::to_string(micros / (unit.nanos / 1000)), unit.symbol);
}

std::optional<Int128> ParseTimeOfDay(std::string_view text) {
  constexpr int64_t kNoon = 12 * kNanosInHour;
  SpanReader in{Trim(text)};
  const std::optional<Int128> time = in.Clock(/*needs_seconds=*/false);
  if (!time) return std::nullopt;
  if (in.rest.empty()) return *time <= kNanosInDay ? time : std::nullopt;
  const bool is_late = EqualsIgnoreCase(Trim(in.rest), "pm");
  if (!is_late && !EqualsIgnoreCase(Trim(in.rest), "am")) return std::nullopt;
  if (*time < kNanosInHour || *time >= kNoon + kNanosInHour) return std::nullopt;
  return *time % kNoon + (is_late ? kNoon : 0);
}

std::optional<Int128> ParseDuration(std::string_view text) {
  SpanReader in{Trim(text)};
  if (in.rest.find(':') != std::string_view::npos) return ReadDaysAndClock(in);
  const int sign = in.Sign();
  if (in.Skip("P")) {
    const std::optional<Int128> nanos = ReadIsoDuration(in);
    return nanos ? std::optional(sign * *nanos) : std::nullopt;
  }
  const std::optional<Span> span = ParseSpan(text);
  return span && span->months == 0 ? std::optional(span->nanos) : std::nullopt;
}

}  // namespace parshall
