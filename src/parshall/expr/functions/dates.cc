// Parts of dates and times, and steps between them. The zone is always UTC.

#include <cmath>
#include <map>

#include "parshall/base/calendar.h"
#include "parshall/base/strings.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/functions/time_units.h"
#include "parshall/expr/kernel.h"
#include "parshall/expr/registry.h"

namespace parshall {
namespace {

constexpr Kind kDate = Kind::kDate;
constexpr Kind kTimestamp = Kind::kTimestamp;

int64_t DayOfYear(int64_t days) { return days - ToDays({.year = ToCivil(days).year}) + 1; }

/// An ISO week belongs to the year of its Thursday.
int64_t WeekOfYear(int64_t days) { return (DayOfYear(days - Weekday(days) + 3) + 6) / 7; }

int64_t LastDay(int64_t days) {
  const CivilDate date = ToCivil(days);
  return days - date.day + DaysInMonth(date.year, date.month);
}

double MonthsBetween(int64_t later, int64_t earlier) {
  const CivilDate a = ToCivil(FloorDiv(later, kMicrosPerDay));
  const CivilDate b = ToCivil(FloorDiv(earlier, kMicrosPerDay));
  const auto months = static_cast<double>((a.year - b.year) * 12 + a.month - b.month);
  const auto is_last = [](const CivilDate& date) {
    return date.day == DaysInMonth(date.year, date.month);
  };
  if (a.day == b.day || (is_last(a) && is_last(b))) return months;
  const auto second = [](int64_t at) { return FloorMod(at, kMicrosPerDay) / kMicrosPerSecond; };
  const int64_t seconds = (a.day - b.day) * 86'400 + second(later) - second(earlier);
  return std::floor((months + static_cast<double>(seconds) / (31 * 86'400)) * 1e8 + 0.5) / 1e8;
}

/// The start of the unit that holds a day; empty for an unknown unit.
std::optional<int64_t> TruncateDate(int64_t days, const std::string& unit) {
  if (unit == "week") return days - Weekday(days);
  const CivilDate date = ToCivil(days);
  if (unit == "year" || unit == "yyyy" || unit == "yy") return ToDays({.year = date.year});
  if (unit == "quarter") return ToDays({.year = date.year, .month = (date.month - 1) / 3 * 3 + 1});
  if (unit == "month" || unit == "mm" || unit == "mon") return days - date.day + 1;
  return std::nullopt;
}

Outcome<int64_t> TruncateTime(Text name, int64_t at) {
  static const std::map<std::string, int64_t> kLengths = {{"day", kMicrosPerDay},
                                                          {"dd", kMicrosPerDay},
                                                          {"hour", kMicrosPerHour},
                                                          {"minute", kMicrosPerMinute},
                                                          {"second", kMicrosPerSecond},
                                                          {"millisecond", 1000},
                                                          {"microsecond", 1}};
  const std::string unit = Lower(name);
  const auto length = kLengths.find(unit);
  if (length != kLengths.end()) {
    int64_t start = 0;
    if (__builtin_sub_overflow(at, FloorMod(at, length->second), &start)) return kOverflow;
    return start;
  }
  const std::optional<int64_t> days = TruncateDate(FloorDiv(at, kMicrosPerDay), unit);
  return days ? Outcome<int64_t>(ToMicros(*days, 0), kOverflow) : std::nullopt;
}

const Expr* Extract(ExprPool& pool, const Exprs& args) {
  static const std::map<std::string, std::string> kParts = {
      {"year", "year"}, {"quarter", "quarter"},     {"month", "month"},   {"week", "weekofyear"},
      {"day", "day"},   {"dayofweek", "dayofweek"}, {"dow", "dayofweek"}, {"doy", "dayofyear"},
      {"hour", "hour"}, {"minute", "minute"}};
  const std::string part = Lower(ConstantText(args[0], "the part").value_or(""));
  if (part == "second") {
    return CallWith(
        pool, "extract second", {kTimestamp}, Type::Decimal(8, 6), {args[1]},
        TotalKernel<Int128, int64_t>([](int64_t at) { return FloorMod(at, kMicrosPerMinute); }));
  }
  const auto function = kParts.find(part);
  if (function == kParts.end()) TypeError(Concat("there is no date part ", Quoted(part)));
  return Apply(pool, function->second, {args[1]});
}

/// Most batches have far fewer days than rows, so each day's part is found once.
Vector PartsOfDays(const Inputs& in, int64_t (*part)(int64_t)) {
  const int64_t* days = in[0]->data<int64_t>();
  int64_t first = INT64_MAX;
  int64_t last = INT64_MIN;
  in[0]->valid.ForEach([&](int64_t row) {
    first = std::min(first, days[row]);
    last = std::max(last, days[row]);
  });
  if (first > last || Int128{last} - first > in[0]->size() / 2)
    return RowKernel<int64_t, int64_t>(part)(in);
  std::vector<int64_t> parts(last - first + 1);
  for (int64_t at = 0; at < std::ssize(parts); ++at) parts[at] = part(first + at);
  return TotalKernel<int64_t, int64_t>([=, parts = parts.data()](int64_t day) {
    return parts[std::clamp(day, first, last) - first];
  })(in);
}

void AddPart(FunctionRegistry& registry, std::initializer_list<std::string_view> names, Kind from,
             int64_t (*part)(int64_t), Kind result = Kind::kInt) {
  const Kernel of_days = [part](const Inputs& in) { return PartsOfDays(in, part); };
  registry.Add(names, {from}, result, from == kDate ? of_days : RowKernel<int64_t, int64_t>(part));
}

void AddParts(FunctionRegistry& registry) {
  AddPart(registry, {"year"}, kDate, [](int64_t d) { return ToCivil(d).year; });
  AddPart(registry, {"quarter"}, kDate, [](int64_t d) { return (ToCivil(d).month + 2) / 3; });
  AddPart(registry, {"month"}, kDate, [](int64_t d) { return ToCivil(d).month; });
  AddPart(registry, {"day", "dayofmonth"}, kDate, [](int64_t d) { return ToCivil(d).day; });
  AddPart(registry, {"dayofweek"}, kDate, [](int64_t d) { return Weekday(d + 1) + 1; });
  AddPart(registry, {"weekday"}, kDate, Weekday);
  AddPart(registry, {"dayofyear"}, kDate, DayOfYear);
  AddPart(registry, {"weekofyear"}, kDate, WeekOfYear);
  AddPart(registry, {"last_day"}, kDate, LastDay, kDate);
  AddPart(registry, {"hour"}, kTimestamp,
          [](int64_t at) { return FloorMod(at, kMicrosPerDay) / kMicrosPerHour; });
  AddPart(registry, {"minute"}, kTimestamp,
          [](int64_t at) { return FloorMod(at, kMicrosPerHour) / kMicrosPerMinute; });
  AddPart(registry, {"second"}, kTimestamp,
          [](int64_t at) { return FloorMod(at, kMicrosPerMinute) / kMicrosPerSecond; });
  AddPart(
      registry, {"unix_seconds"}, kTimestamp,
      [](int64_t at) { return FloorDiv(at, kMicrosPerSecond); }, Kind::kBigInt);
  AddPart(
      registry, {"unix_millis"}, kTimestamp, [](int64_t at) { return FloorDiv(at, 1000); },
      Kind::kBigInt);
  AddPart(registry, {"unix_micros"}, kTimestamp, [](int64_t at) { return at; }, Kind::kBigInt);
  registry.Add({"extract", "date_part", "datepart"}, 2, 2, Extract);
}

/// With three arguments, of which the first is a unit, it is the function `in_units`.
void AddStep(FunctionRegistry& registry, std::initializer_list<std::string_view> names, Kind second,
             Kind result, int64_t (*step)(int64_t, int64_t),
             const FunctionRegistry::Bind& in_units = {}) {
  const Kernel kernel = RowKernel<int64_t, int64_t, int64_t>([=](int64_t a, int64_t b) {
    const int64_t value = step(a, b);
    return Type(result).Holds(value) ? Outcome<int64_t>(value) : kOverflow;
  });
  registry.Add(names, 2, in_units ? 3 : 2,
               [=, op = std::string(*names.begin())](ExprPool& pool, const Exprs& args) {
                 if (args.size() == 3) return in_units(pool, args);
                 return CallWith(pool, op, {kDate, second}, result, args, kernel);
               });
}

Outcome<int64_t> NextDay(int64_t days, Text word) {
  for (int64_t weekday = 0; weekday < 7; ++weekday) {
    const Text name = WeekdayName(weekday);
    if (!EqualsIgnoreCase(
            word, word.size() == 2 || word.size() == 3 ? name.substr(0, word.size()) : name))
      continue;
    const int64_t next = days + 1 + FloorMod(weekday - Weekday(days + 1), 7);
    return Type(kDate).Holds(next) ? Outcome<int64_t>(next) : kOverflow;
  }
  return Failure{"no such day of the week"};
}

/// The 60th second is the first of the next minute.
Outcome<int64_t> TimestampOn(int64_t days, int64_t hour, int64_t minute, Int128 micros) {
  if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || micros < 0 || micros > kMicrosPerMinute)
    return Failure{"no such time"};
  const int64_t time = (hour * 60 + minute) * kMicrosPerMinute + static_cast<int64_t>(micros);
  return {ToMicros(days, time), kOverflow};
}

const Expr* MakeTimestamp(ExprPool& pool, const Exprs& args) {
  const Expr* day = Apply(pool, "make_date", {args[0], args[1], args[2]});
  const Expr* local =
      CallWith(pool, "make_timestamp", {kDate, Kind::kInt, Kind::kInt, Type::Decimal(16, 6)},
               kTimestamp, {day, args[3], args[4], args[5]},
               RowKernel<int64_t, int64_t, int64_t, int64_t, Int128>(TimestampOn));
  return args.size() == 6 ? local : Apply(pool, "to_utc_timestamp", {local, args[6]});
}

}  // namespace

void AddDates(FunctionRegistry& registry) {
  AddParts(registry);
  AddStep(
      registry, {"date_add", "dateadd"}, Kind::kInt, kDate,
      [](int64_t d, int64_t n) { return d + n; }, TimestampAdd);
  AddStep(registry, {"date_sub"}, Kind::kInt, kDate, [](int64_t d, int64_t n) { return d - n; });
  AddStep(
      registry, {"datediff", "date_diff"}, kDate, Kind::kInt,
      [](int64_t a, int64_t b) { return a - b; }, TimestampDiff);
  AddStep(registry, {"add_months"}, Kind::kInt, kDate, AddMonths);
  registry.Add({"months_between"}, {kTimestamp, kTimestamp}, Kind::kDouble,
               RowKernel<double, int64_t, int64_t>(MonthsBetween));
  registry.Add({"make_date"}, {Kind::kInt, Kind::kInt, Kind::kInt}, kDate,
               RowKernel<int64_t, int64_t, int64_t, int64_t>([](int64_t y, int64_t m, int64_t d) {
                 const CivilDate date{.year = y, .month = m, .day = d};
                 return IsValid(date) ? Outcome<int64_t>(ToDays(date)) : Failure{"no such date"};
               }));
  registry.Add({"trunc"}, {kDate, Kind::kString}, kDate,
               RowKernel<int64_t, int64_t, Text>([](int64_t days, Text unit) {
                 return Outcome<int64_t>(TruncateDate(days, Lower(unit)), {});
               }));
  registry.Add({"date_trunc"}, {Kind::kString, kTimestamp}, kTimestamp,
               RowKernel<int64_t, Text, int64_t>(TruncateTime));
  registry.Add({"next_day"}, {kDate, Kind::kString}, kDate,
               RowKernel<int64_t, int64_t, Text>(NextDay));
  registry.Add({"make_timestamp"}, 6, 7, MakeTimestamp);
  AddTimeUnits(registry);
  registry.Add({"current_timestamp", "now"}, 0, 0,
               [](ExprPool& pool, const Exprs&) { return pool.Literal(pool.now(), kTimestamp); });
  registry.Add({"current_date", "curdate"}, 0, 0, [](ExprPool& pool, const Exprs&) {
    return pool.Literal(FloorDiv(pool.now(), kMicrosPerDay), kDate);
  });
}

}  // namespace parshall
