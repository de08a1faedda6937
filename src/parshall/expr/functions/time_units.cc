#include "parshall/expr/functions/time_units.h"

#include <algorithm>
#include <array>

#include "parshall/base/calendar.h"
#include "parshall/base/strings.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/kernel.h"
#include "parshall/types/arrow_types.h"

namespace parshall {
namespace {

struct StepUnit {
  std::string_view name;
  int64_t micros = 0;
  int64_t months = 0;
};

StepUnit StepUnitOf(const Expr* word) {
  constexpr std::array<StepUnit, 10> kSteps = {{{"YEAR", 0, 12},
                                                {"QUARTER", 0, 3},
                                                {"MONTH", 0, 1},
                                                {"WEEK", 7 * kMicrosPerDay},
                                                {"DAY", kMicrosPerDay},
                                                {"HOUR", kMicrosPerHour},
                                                {"MINUTE", kMicrosPerMinute},
                                                {"SECOND", kMicrosPerSecond},
                                                {"MILLISECOND", 1000},
                                                {"MICROSECOND", 1}}};
  const std::string name = ConstantText(word, "the unit").value_or("NULL");
  std::vector<std::string> names;
  for (const StepUnit& unit : kSteps) {
    if (EqualsIgnoreCase(name, unit.name)) return unit;
    names.emplace_back(unit.name);
  }
  TypeError(Concat("there is no unit ", Quoted(name), "; there are ", Join(names, ", ")));
}

Outcome<int64_t> FitMicros(Int128 micros) {
  if (micros != static_cast<int64_t>(micros)) return kOverflow;
  return static_cast<int64_t>(micros);
}

Outcome<int64_t> Stepped(const StepUnit& unit, int64_t count, int64_t at) {
  if (unit.months == 0) return FitMicros(Int128{count} * unit.micros + at);
  if (!Type(Kind::kInt).Holds(count)) return kOverflow;
  const int64_t day = AddMonths(FloorDiv(at, kMicrosPerDay), count * unit.months);
  return {ToMicros(day, FloorMod(at, kMicrosPerDay)), kOverflow};
}

/// As java.time counts them: a month is whole once its day and its time have come round.
int64_t WholeMonths(int64_t start, int64_t end) {
  const int64_t first = FloorDiv(start, kMicrosPerDay);
  int64_t last = FloorDiv(end, kMicrosPerDay);
  const int64_t later_in_day = FloorMod(end, kMicrosPerDay) - FloorMod(start, kMicrosPerDay);
  if (last > first && later_in_day < 0) --last;
  if (last < first && later_in_day > 0) ++last;
  const auto position = [](int64_t days) {
    const CivilDate date = ToCivil(days);
    return (date.year * 12 + date.month) * 32 + date.day;
  };
  return (position(last) - position(first)) / 32;
}

/// A fraction would be cut off in silence, so it is refused, as in Spark.
const Expr* WholeCount(const Expr* count) {
  if (count->type.is_floating() || count->type.scale > 0) {
    TypeError(Concat("type error: expected a whole number, but ", count->text, " is ",
                     Described(count->type), "; CAST it to BIGINT"));
  }
  return count;
}

void AddSinceEpoch(FunctionRegistry& registry, const char* name, int64_t micros) {
  registry.Add({name}, 1, 1, [=](ExprPool& pool, const Exprs& args) {
    return CallWith(pool, name, {Kind::kBigInt}, Kind::kTimestamp, {WholeCount(args[0])},
                    RowKernel<int64_t, int64_t>(
                        [micros](int64_t count) { return FitMicros(Int128{count} * micros); }));
  });
}

}  // namespace

const Expr* TimestampAdd(ExprPool& pool, const Exprs& args) {
  const StepUnit unit = StepUnitOf(args[0]);
  return CallWith(pool, {"timestampadd", {std::string(unit.name)}},
                  {Kind::kBigInt, Kind::kTimestamp}, Kind::kTimestamp, {args[1], args[2]},
                  RowKernel<int64_t, int64_t, int64_t>(
                      [unit](int64_t count, int64_t at) { return Stepped(unit, count, at); }));
}

const Expr* TimestampDiff(ExprPool& pool, const Exprs& args) {
  const StepUnit unit = StepUnitOf(args[0]);
  const auto count = [unit](int64_t start, int64_t end) {
    return FitMicros(unit.months == 0 ? (Int128{end} - start) / unit.micros
                                      : WholeMonths(start, end) / unit.months);
  };
  return CallWith(pool, {"timestampdiff", {std::string(unit.name)}},
                  {Kind::kTimestamp, Kind::kTimestamp}, Kind::kBigInt, {args[1], args[2]},
                  RowKernel<int64_t, int64_t, int64_t>(count));
}

void AddTimeUnits(FunctionRegistry& registry) {
  registry.Add({"timestampadd"}, 3, 3, TimestampAdd);
  registry.Add({"timestampdiff", "timediff"}, 3, 3, TimestampDiff);
  registry.Add({"timestamp_seconds"}, 1, 1, [](ExprPool& pool, const Exprs& args) {
    return Cast(pool, CoerceToNumber(pool, args[0]), Kind::kTimestamp);
  });
  AddSinceEpoch(registry, "timestamp_millis", 1000);
  AddSinceEpoch(registry, "timestamp_micros", 1);
  registry.Add({"unix_date"}, {Kind::kDate}, Kind::kInt, SameValues);
  registry.Add({"date_from_unix_date"}, {Kind::kInt}, Kind::kDate, SameValues);
}

}  // namespace parshall
