// Moves timestamps between the clocks of two zones.

#include <arrow/type.h>

#include <memory>
#include <unordered_map>

#include "parshall/base/calendar.h"
#include "parshall/base/time_zone.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/cells/cells.h"
#include "parshall/expr/kernel.h"
#include "parshall/expr/registry.h"

namespace parshall {
namespace {

enum class Toward : uint8_t { kLocal, kUtc };

Outcome<int64_t> Shifted(int64_t time, const TimeZone& zone, Toward toward) {
  const int64_t seconds = FloorDiv(time, kMicrosPerSecond);
  const int64_t shift =
      toward == Toward::kUtc ? -zone.OffsetOfLocal(seconds) : zone.OffsetAt(seconds);
  if (__builtin_add_overflow(time, shift * kMicrosPerSecond, &time)) return kOverflow;
  return time;
}

Vector ShiftedByRow(const Inputs& in, Toward toward) {
  std::unordered_map<Text, std::shared_ptr<const TimeZone>> zones;
  return Produce<int64_t>(AllValid(in), [&](int64_t row) -> Outcome<int64_t> {
    const auto [entry, is_new] = zones.try_emplace(in[1]->at<Text>(row));
    if (is_new) entry->second = TimeZone::Find(entry->first);
    if (!entry->second) return Failure{"a timezone that this machine does not know"};
    return Shifted(in[0]->at<int64_t>(row), *entry->second, toward);
  });
}

const Expr* Shift(ExprPool& pool, const Expr* time, const Expr* zone, Toward toward,
                  const Type& result = Kind::kTimestamp) {
  Kernel kernel = [toward](const Inputs& in) { return ShiftedByRow(in, toward); };
  if (const auto* name = zone->literal ? std::get_if<std::string>(&*zone->literal) : nullptr) {
    kernel = RowKernel<int64_t, int64_t>([toward, known = TimeZone::Named(*name)](int64_t at) {
      return Shifted(at, *known, toward);
    });
  }
  return CallWith(pool, toward == Toward::kUtc ? "to_utc_timestamp" : "from_utc_timestamp",
                  {Kind::kTimestamp, Kind::kString}, result, {time, zone}, std::move(kernel));
}

/// As Spark reads a TIMESTAMP_NTZ, for which an offset in the text counts for nothing.
Outcome<int64_t> ParseWallClock(Text text) {
  if (!ParseTimestamp(text, DateSyntax::kCast)) return Failure{"text that is no timestamp"};
  const Text local = text.substr(0, text.find_first_not_of("0123456789:.", text.find(':')));
  return {ParseTimestamp(local, DateSyntax::kCast), kOverflow};
}

const Expr* ConvertTimezone(ExprPool& pool, const Exprs& args) {
  const Expr* time = args.back();
  if (time->type.is(Kind::kString)) {
    RequireValues(time);
    time =
        pool.Call("wall clock", Kind::kTimestamp, {time}, RowKernel<int64_t, Text>(ParseWallClock));
  }
  if (args.size() == 3) time = Shift(pool, time, args[0], Toward::kUtc);
  Type without_zone = Kind::kTimestamp;
  without_zone.stored = arrow::timestamp(arrow::TimeUnit::MICRO);
  return Shift(pool, time, args[args.size() - 2], Toward::kLocal, without_zone);
}

}  // namespace

void AddTimeZones(FunctionRegistry& registry) {
  registry.Add({"from_utc_timestamp"}, 2, 2, [](ExprPool& pool, const Exprs& args) {
    return Shift(pool, args[0], args[1], Toward::kLocal);
  });
  registry.Add({"to_utc_timestamp"}, 2, 2, [](ExprPool& pool, const Exprs& args) {
    return Shift(pool, args[0], args[1], Toward::kUtc);
  });
  registry.Add({"convert_timezone"}, 2, 3, ConvertTimezone);
}

}  // namespace parshall
