#include "parshall/profile/suggest/scales.h"

#include <algorithm>
#include <array>

#include "parshall/base/calendar.h"
#include "parshall/base/number.h"

namespace parshall {
namespace {

/// With one of these, the name is that of an amount, as in `calls_per_hour` or `tenure_month`.
constexpr std::string_view kAmountWords =
    "per last this next prev previous avg mean total sum count cnt num n age tenure duration "
    "elapsed since until to offset lag diff delta sales revenue cost price amount rate";
/// With one of these, a percentage may be any number.
constexpr std::string_view kChangeWords =
    "change chg growth diff delta return increase decrease gain margin error vs yoy mom wow cpu";

/// It compares digits, as a decimal may be above a bound by less than a double shows.
bool LiesWithin(const ColumnProfile& column, int64_t least, int64_t most) {
  return ExactNumber::Parse(ToString(column.min)) >= ExactNumber::OfDecimal(least, 0) &&
         ExactNumber::Parse(ToString(column.max)) <= ExactNumber::OfDecimal(most, 0);
}

template <class Test>
bool AllExamples(const ColumnChecks& column, Test test) {
  return std::ranges::all_of(column.Examples(), [&](const Value& value) {
    return test(static_cast<int64_t>(*ToDouble(value)));
  });
}

std::optional<NaturalRange> CalendarRangeByName(const NameWords& words, double least, double most) {
  const int first = least == 0 ? 0 : 1;
  const bool of_days = words.IsAbout("day dd");
  if (words.EndsWith("weekday dow dayofweek wday") || (of_days && words.Has("week"))) {
    // Some count from 0 and some from 1, and part of a week does not say which.
    return NaturalRange{most == 7 ? 1 : 0, least == 0 ? 6 : 7};
  }
  if (words.EndsWith("doy dayofyear yday") || (of_days && words.EndsWith("year"))) {
    return NaturalRange{1, 366};
  }
  if (of_days || words.EndsWith("dayofmonth mday")) return NaturalRange{1, 31};
  if (words.IsAbout("month mon mnth")) return NaturalRange{first, first + 11};
  if (words.IsAbout("week weekofyear")) return NaturalRange{first, 53};
  if (words.IsAbout("quarter qtr")) return NaturalRange{1, 4};
  if (words.IsAbout("hour hr hh")) return NaturalRange{0, most == 24 ? 24 : 23};
  if (words.IsAbout("minute")) return NaturalRange{0, 59};
  if (words.IsAbout("second")) return NaturalRange{0, 60};
  return std::nullopt;
}

std::optional<NaturalRange> OtherRangeByName(const ColumnChecks& column, double most) {
  const NameWords& words = column.words();
  const bool degrees = words.EndsWith("deg degrees");
  const auto names = [&](std::string_view list) {
    return words.EndsWith(list) || (degrees && words.Has(list));
  };
  if (words.Has("latitude") || (names("lat") && !column.IsWhole())) {
    return NaturalRange{-90, 90, "a latitude"};
  }
  if (words.Has("longitude") || (names("lon lng long") && !column.IsWhole())) {
    return NaturalRange{most > 180 ? 0 : -180, most > 180 ? 360 : 180, "a longitude"};
  }
  if (names("dir direction heading bearing azimuth") && most > 180) {
    return NaturalRange{0, 360, "a bearing"};
  }
  if (words.Has(kChangeWords)) return std::nullopt;
  const bool percent = words.Has("% pct perc percent percentage percentile");
  // Grams of water in a cubic metre are called humidity too, and are under 50.
  if ((percent && most > 1) || (words.Has("humid humidity") && most > 50)) {
    return NaturalRange{0, 100, "a percentage"};
  }
  if (column.IsWhole()) {
    if (words.size() > 1 && (words.StartsWith("is has was can") || words.EndsWith("flag"))) {
      return NaturalRange{0, 1, "a flag"};
    }
    // It may be a count that has been small so far.
    const bool split = column.profile().count >= kEnoughValues && *column.profile().mean > 0.2;
    return split && column.profile().distinct == 2
               ? std::optional(NaturalRange{0, 1, "a flag", true})
               : std::nullopt;
  }
  if (words.Has("share fraction frac proportion probability prob proba") && !words.Has("per")) {
    return NaturalRange{0, 1, "a share"};
  }
  if (percent || words.Has("rate ratio score confidence discount")) {
    if (column.profile().count >= kEnoughValues) return NaturalRange{0, 1, "a share", true};
  }
  return std::nullopt;
}

std::optional<NaturalRange> IfHeld(const ColumnChecks& column, std::optional<NaturalRange> range) {
  return range && LiesWithin(column.profile(), range->least, range->most) ? range : std::nullopt;
}

}  // namespace

std::optional<NaturalRange> CalendarRange(const ColumnChecks& column) {
  const ColumnProfile& profile = column.profile();
  if (!profile.mean || !column.IsWhole() || column.words().Has(kAmountWords)) return std::nullopt;
  return IfHeld(
      column, CalendarRangeByName(column.words(), *ToDouble(profile.min), *ToDouble(profile.max)));
}

std::optional<NaturalRange> NaturalRangeOf(const ColumnChecks& column) {
  if (std::optional<NaturalRange> range = CalendarRange(column)) return range;
  if (column.IsId()) return std::nullopt;
  return IfHeld(column, OtherRangeByName(column, *ToDouble(column.profile().max)));
}

bool SeemsClockNumber(const ColumnChecks& column) {
  const ColumnProfile& profile = column.profile();
  if (!column.IsWhole() || !column.words().Has("time hhmm clock") || !LiesWithin(profile, 0, 2400))
    return false;
  // Durations such as 50, 100 and 150 would pass for times too.
  const bool varied = profile.distinct >= 20 && *ToDouble(profile.max) >= 600 &&
                      !AllExamples(column, [](int64_t value) { return value % 50 == 0; });
  return varied && AllExamples(column, [](int64_t value) { return value % 100 < 60; });
}

bool SeemsDateNumber(const ColumnChecks& column) {
  return column.IsWhole() && column.words().Has("date dt day ds ymd yyyymmdd datekey") &&
         LiesWithin(column.profile(), 1800'01'01, 2200'12'31) &&
         AllExamples(column, [](int64_t value) {
           return IsValid({value / 10'000, value / 100 % 100, value % 100});
         });
}

bool IsYearNumber(const ColumnChecks& column) {
  return column.IsWhole() && column.words().Has("year yr yyyy") &&
         !column.words().Has(kAmountWords) && LiesWithin(column.profile(), 1000, 2200);
}

}  // namespace parshall
