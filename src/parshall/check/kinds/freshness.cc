
#include "parshall/base/calendar.h"
#include "parshall/base/strings.h"
#include "parshall/base/time_zone.h"
#include "parshall/check/kinds/builtin.h"
#include "parshall/check/kinds/kind.h"
#include "parshall/check/kinds/time_bounds.h"
#include "parshall/check/kinds/zoned.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/cells/cells.h"
#include "parshall/expr/registry.h"
#include "parshall/types/arrow_types.h"
#include "parshall/types/infinity.h"

namespace parshall {
namespace {

/// A local time is at most 14 hours ahead of UTC, and clocks differ too.
constexpr const char* kUsuallyAhead = "1d";

/// Where clocks change, it takes the earlier instant, so that data never looks newer than it is.
Timestamp ToUtc(Timestamp local, const std::string& name) {
  const int64_t micros = local.micros_since_epoch;
  if (micros > kInfiniteTime - kMicrosPerDay || micros < kMicrosPerDay - kInfiniteTime)
    return local;
  const std::shared_ptr<const TimeZone> zone = TimeZone::Named(name);
  const int64_t seconds = FloorDiv(micros, kMicrosPerSecond);
  const int64_t offset = zone->OffsetAt(seconds - zone->OffsetOfLocal(seconds));
  return {micros - offset * kMicrosPerSecond};
}

/// A duration's two largest units: "2d 3h".
std::string Roughly(int64_t micros) {
  std::vector<std::string> parts;
  for (const auto& [size, unit] :
       {std::pair(kMicrosPerDay, "d"), std::pair(kMicrosPerHour, "h"),
        std::pair(kMicrosPerMinute, "m"), std::pair(kMicrosPerSecond, "s")}) {
    if (micros >= size && parts.size() < 2) parts.push_back(std::to_string(micros / size) + unit);
    micros %= size;
  }
  return parts.empty() ? "0s" : Join(parts, " ");
}

class FreshnessCheck final : public BuiltinCheck<ObservableCheck> {
 public:
  FreshnessCheck(CheckOptions options, std::string column, std::string max_age,
                 std::string max_ahead, std::string zone)
      : BuiltinCheck("freshness", std::move(options)),
        column_(std::move(column)),
        max_age_(std::move(max_age)),
        max_ahead_(std::move(max_ahead)),
        zone_(std::move(zone)) {}

  std::map<std::string, std::string> Aggregations() const override {
    return {{"latest", Concat("max(", column_, ")")}};
  }

  std::optional<NamedExprs> BindValues(Binder& binder,
                                       const Aggregates& aggregates) const override {
    ExprPool& pool = binder.pool();
    const Expr* column = OrderableText(pool, binder.BindColumn(column_));
    const bool is_text = column->type.is(Kind::kString);
    if (!is_text && !column->type.is_datetime() && !column->type.is(Kind::kNull)) {
      TypeError(Concat("type error: ", column->text, " is ", Described(column->type),
                       ", not a date or a timestamp"));
    }
    const Expr* time =
        is_text ? pool.Call("read", Kind::kTimestamp, {column}, CellKernel(Kind::kTimestamp))
                : Cast(pool, column, Kind::kTimestamp);
    const auto latest = [&](const Expr* filter) {
      return aggregates.bind({.name = "max", .args = {time}, .filter = filter});
    };
    const Constant age = SpanOf("max_age", max_age_);
    const Constant ahead = SpanOf("max_ahead", max_ahead_);
    const Expr* now = pool.Literal(pool.now(), Kind::kTimestamp);
    NamedExprs times = {
        {"now", now},
        {"oldest allowed", Apply(pool, "-", {now, pool.Literal(age.value, age.type)})},
        {"newest allowed", Apply(pool, "+", {now, pool.Literal(ahead.value, ahead.type)})}};
    const Expr* zoned = IsZoned(pool, column);
    if (zone_.empty() || zoned->literal == Scalar(true)) {
      times["latest"] = latest(nullptr);
    } else if (is_text) {
      times["latest"] = latest(zoned);
      times["latest local"] = latest(Apply(pool, "not", {zoned}));
    } else {
      times["latest local"] = latest(nullptr);
    }
    return times;
  }

  Verdict Judge(const std::map<std::string, Value>& values) const override {
    std::optional<int64_t> latest;
    for (const auto& [name, value] : values) {
      const auto* time = std::get_if<Timestamp>(&value);
      if (time == nullptr || !name.starts_with("latest")) continue;
      latest = std::max<std::optional<int64_t>>(
          latest, (name == "latest" ? *time : ToUtc(*time, zone_)).micros_since_epoch);
    }
    if (!latest) return {.passed = options().allow_empty, .message = column_ + " has no value"};
    const auto at = [&](const char* name) {
      return std::get<Timestamp>(values.at(name)).micros_since_epoch;
    };
    const bool fresh = *latest >= at("oldest allowed");
    const bool is_ahead = *latest > at("now");
    const bool is_too_new = *latest > at("newest allowed");
    std::string finding = Concat(fresh ? "within " : "more than ", max_age_);
    if (is_ahead) finding = Concat("within ", max_ahead_, " ahead");
    if (is_too_new) {
      finding = Concat(
          "more than ", max_ahead_,
          " in the future; if that is expected, give max_ahead, or leave such rows out with where");
    }
    return {.passed = fresh && !is_too_new,
            .value = Timestamp{*latest},
            .message = Concat("the latest ", column_, " is ", FormatTimestamp(*latest), " UTC, ",
                              Roughly(std::abs(at("now") - *latest)),
                              is_ahead ? " from now" : " ago", ", which is ", finding)};
  }

  bool NeedsValue() const override { return true; }

  double Badness(const Value& value) const override {
    const auto* time = std::get_if<Timestamp>(&value);
    return time != nullptr ? -static_cast<double>(time->micros_since_epoch) : HUGE_VAL;
  }

 private:
  std::string column_;
  std::string max_age_;
  std::string max_ahead_;
  std::string zone_;
};

}  // namespace

CheckPtr Freshness(const std::string& column, const std::string& max_age, CheckOptions options,
                   const std::string& timezone, const std::string& max_ahead) {
  std::vector<std::string> settings = {KeyOf(SpanOf("max_age", max_age).value), timezone};
  if (!max_ahead.empty()) settings.push_back(KeyOf(SpanOf("max_ahead", max_ahead).value));
  if (!timezone.empty()) TimeZone::Named(timezone);
  options.id = IdOf("freshness", column, settings, options);
  return std::make_shared<FreshnessCheck>(std::move(options), column, max_age,
                                          max_ahead.empty() ? kUsuallyAhead : max_ahead, timezone);
}

std::vector<CheckKind> FreshnessKinds() {
  using enum KeyInfo::Form;
  return {
      {"freshness",
       "The latest date or timestamp is recent, and not far in the future. A date counts as its "
       "midnight.",
       false,
       OneColumnKey() +
           KeyList{{"max_age", kSpan, "Such as 90m, 6h, 2d, 1w or 1 month.", true},
                   {"max_ahead", kSpan,
                    "How far in the future it may be. By default 1d, which allows for zones and "
                    "for clocks that differ."},
                   {"timezone", kText,
                    "The zone of values that have none, such as Asia/Tokyo. By default, UTC."}},
       "{check: freshness, column: loaded_at, max_age: 6h}", [](auto& s, auto& o) {
         const std::string age = s.Span("max_age");
         return Freshness(s.Text("column"), age, o, s.TextOrEmpty("timezone"),
                          s.Has("max_ahead") ? s.Span("max_ahead") : "");
       }}};
}

}  // namespace parshall
