// Dates and times to and from text.

#include "parshall/base/calendar.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/cells/cells.h"
#include "parshall/expr/date_pattern.h"
#include "parshall/expr/kernel.h"
#include "parshall/expr/registry.h"

namespace parshall {
namespace {

const Expr* ParseTime(ExprPool& pool, const Exprs& args, Kind kind, bool null_on_failure) {
  if (args.size() == 1 || (args[0]->type.is_datetime() && !IsCells(args[0]))) {
    return (null_on_failure ? TryCast : Cast)(pool, args[0], kind);
  }
  const std::optional<std::string> pattern = ConstantText(args[1], "the date pattern");
  if (!pattern) return pool.Literal({}, kind);
  const Failure failure{"not a date in that pattern", IsCells(args[0])};
  const Expr* parsed = CallWith(
      pool, {"to_timestamp", {*pattern}}, {Kind::kString}, Kind::kTimestamp, {args[0]},
      RowKernel<int64_t, Text>([failure, format = DatePattern::ToParse(*pattern)](Text text) {
        return Outcome<int64_t>(format.Parse(text), failure);
      }));
  return Cast(pool, null_on_failure ? NullOnFailure(pool, parsed) : parsed, kind);
}

const Expr* FormatTime(ExprPool& pool, const Exprs& args) {
  const std::optional<std::string> pattern = ConstantText(args[1], "the date pattern");
  if (!pattern) return pool.Literal({}, Kind::kString);
  return CallWith(pool, {"date_format", {*pattern}}, {Kind::kTimestamp}, Kind::kString, {args[0]},
                  RowKernel<std::string, int64_t>([format = DatePattern::ToFormat(*pattern)](
                                                      int64_t at) { return format.Format(at); }));
}

const Expr* PatternOrUsual(ExprPool& pool, const Exprs& args) {
  return args.size() > 1 ? args[1]
                         : pool.Literal(std::string("yyyy-MM-dd HH:mm:ss"), Kind::kString);
}

const Expr* UnixTimestamp(ExprPool& pool, const Exprs& args) {
  const Expr* time = args.empty() ? pool.Literal(pool.now(), Kind::kTimestamp) : args[0];
  // Without a pattern, the cells of a text file count as the times that they are taken for.
  if (args.size() > 1 || !time->type.is_datetime()) {
    time = ParseTime(pool, {time, PatternOrUsual(pool, args)}, Kind::kTimestamp, false);
  }
  // Spark rounds toward 1970 here, and down in unix_seconds.
  return CallWith(pool, "unix_timestamp", {Kind::kTimestamp}, Kind::kBigInt, {time},
                  TotalKernel<int64_t, int64_t>([](int64_t at) { return at / kMicrosPerSecond; }));
}

const Expr* FromUnixTime(ExprPool& pool, const Exprs& args) {
  const Expr* time = Cast(pool, Coerce(pool, args[0], Kind::kBigInt), Kind::kTimestamp);
  return FormatTime(pool, {time, PatternOrUsual(pool, args)});
}

}  // namespace

void AddDateFormats(FunctionRegistry& registry) {
  const auto add = [&](std::string_view name, int most, Kind kind) {
    registry.Add({name}, 1, most, [=](ExprPool& pool, const Exprs& args) {
      return ParseTime(pool, args, kind, name.starts_with("try_"));
    });
  };
  add("date", 1, Kind::kDate);
  add("to_date", 2, Kind::kDate);
  add("try_to_date", 2, Kind::kDate);
  add("timestamp", 1, Kind::kTimestamp);
  add("to_timestamp", 2, Kind::kTimestamp);
  add("try_to_timestamp", 2, Kind::kTimestamp);
  registry.Add({"date_format"}, 2, 2, FormatTime);
  registry.Add({"unix_timestamp"}, 0, 2, UnixTimestamp);
  registry.Add({"to_unix_timestamp"}, 1, 2, UnixTimestamp);
  registry.Add({"from_unixtime"}, 1, 2, FromUnixTime);
  const auto add_name = [&](std::string_view name, const std::string& pattern) {
    registry.Add({name}, 1, 1, [pattern](ExprPool& pool, const Exprs& args) {
      return FormatTime(pool,
                        {Coerce(pool, args[0], Kind::kDate), pool.Literal(pattern, Kind::kString)});
    });
  };
  add_name("monthname", "MMM");
  add_name("dayname", "E");
}

}  // namespace parshall
