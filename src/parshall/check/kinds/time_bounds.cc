#include "parshall/check/kinds/time_bounds.h"

#include <algorithm>
#include <array>

#include "parshall/base/calendar.h"
#include "parshall/base/spans.h"
#include "parshall/base/strings.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/kernel.h"
#include "parshall/expr/nanoseconds.h"
#include "parshall/expr/parse/syntax.h"
#include "parshall/expr/wrapped_times.h"
#include "parshall/types/arrow_types.h"

namespace parshall {
namespace {

Outcome<Int128> TimeOfDayIn(Text cell) {
  return {ParseTimeOfDay(cell), {"not a time of day such as 09:05 or 9:05:30 PM", true}};
}

Outcome<Int128> DurationIn(Text cell) {
  if (const std::optional<Int128> nanos = ParseDuration(cell)) return *nanos;
  if (ParseDuration(Concat(Trim(cell), ":00"))) {
    return Failure{
        "text such as 5:30, which may be hours or minutes (a bound such as 09:00 reads "
        "it as hours)"};
  }
  return Failure{"not a duration such as 90m, 1:30:00 or PT90M", true};
}

}  // namespace

Constant SpanOf(std::string_view key, std::string_view text) {
  const std::optional<Span> span = ParseSpan(text);
  if (!span || text.find_first_of("-.") != std::string_view::npos || span->nanos % 1000 != 0) {
    TypeError(Concat(key, " is a whole amount and a unit, such as 90m, 6h, 2d or 1 month, not ",
                     Quoted(text)));
  }
  if (span->months != 0) return {span->months, Kind::kMonthInterval};
  const auto micros = static_cast<int64_t>(span->nanos / 1000);
  return {micros, micros % kMicrosPerDay == 0 ? Kind::kDayInterval : Kind::kTimeInterval};
}

const Expr* MicrosToBound(ExprPool& pool, const Expr* value, const Limits& limits) {
  const Type& type = value->type;
  if (type.is(Kind::kNull)) return pool.Literal({}, Kind::kBigInt);
  if (IsWrappedTime(type)) return WrappedTimeInMicros(pool, value);
  if (type.is_duration()) {
    if (!HasNanos(value)) return pool.Call(Op::kAsCount, Kind::kBigInt, {value}, SameValues);
    return pool.Call("as micros", FineMicros(), {InNanos(pool, value)}, SameValues);
  }
  if (type.is(Kind::kString)) {
    return pool.Call(limits.on_clock ? "read time of day" : "read duration", FineMicros(),
                     {Cast(pool, value, Kind::kString)},
                     RowKernel<Int128, Text>(limits.on_clock ? TimeOfDayIn : DurationIn));
  }
  const bool wants_clock = limits.on_clock && type.is(Kind::kTimestamp);
  TypeError(Concat("type error: ", value->text, " is ", Described(type), ", but the bounds are ",
                   limits.on_clock ? "times of day" : "durations",
                   wants_clock ? "; its time of day depends on a zone, so use satisfies, as in "
                                 "date_format(from_utc_timestamp(at, 'Europe/Berlin'), 'HH:mm:ss') "
                                 "BETWEEN '09:00:00' AND '17:30:00'"
                               : ""));
}

std::string AdviceOnTimeBounds(const Type& type) {
  if (IsTimeOfDay(type))
    return "; write one as \"17:30\", in quotes, as YAML 1.1 makes it a number";
  return type.is_duration() || IsWrappedTime(type) ? "; give them a unit, as in 90m" : "";
}

const Expr* BindDurationMetric(Binder& binder, const std::string& expr, Aggregates aggregates,
                               const Limits& limits) {
  ExprPool& pool = binder.pool();
  const Syntax syntax = ParseExpression(expr);
  const bool is_one_aggregate = std::ranges::count(aggregates.names, syntax.name) > 0;
  const Kernel whole = RowKernel<int64_t, Int128>([](Int128 nanos) -> Outcome<int64_t> {
    const Int128 micros = Divide(nanos, 1000, Rounding::kFloor);
    if (micros != static_cast<int64_t>(micros)) return kOverflow;
    return static_cast<int64_t>(micros);
  });
  aggregates.bind = [&, bind = aggregates.bind](AggregateUse use) {
    // A count, or a user's aggregator, is given the values as they are.
    constexpr std::array<std::string_view, 10> kOfDurations = {"min",
                                                               "max",
                                                               "sum",
                                                               "avg",
                                                               "mean",
                                                               "mode",
                                                               "median",
                                                               "percentile",
                                                               "approx_percentile",
                                                               "percentile_approx"};
    if (std::ranges::count(kOfDurations, use.name) == 0 || use.args.empty()) return bind(use);
    const Expr*& value = use.args[0];
    if (IsWrappedTime(value->type) || (is_one_aggregate && value->type.is(Kind::kString))) {
      value = pool.Call("as duration", Kind::kTimeInterval, {MicrosToBound(pool, value, limits)},
                        whole);
    }
    return bind(use);
  };
  return binder.Bind(syntax, expr, aggregates);
}

}  // namespace parshall
