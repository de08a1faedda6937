// Dates and times to and from text.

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
      RowKernel<int64_t, Text>([failure, format = DatePattern::Strict(*pattern)](Text text) {
        return Outcome<int64_t>(format.Parse(text), failure);
      }));
  return Cast(pool, null_on_failure ? NullOnFailure(pool, parsed) : parsed, kind);
}

const Expr* FormatTime(ExprPool& pool, const Exprs& args) {
  const std::optional<std::string> pattern = ConstantText(args[1], "the date pattern");
  if (!pattern) return pool.Literal({}, Kind::kString);
  return CallWith(pool, {"date_format", {*pattern}}, {Kind::kTimestamp}, Kind::kString, {args[0]},
                  RowKernel<std::string, int64_t>([format = DatePattern::Strict(*pattern)](
                                                      int64_t at) { return format.Format(at); }));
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
}

}  // namespace parshall
