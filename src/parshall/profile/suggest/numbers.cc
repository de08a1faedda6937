#include "parshall/profile/suggest/numbers.h"

#include <algorithm>
#include <cmath>

#include "parshall/base/calendar.h"
#include "parshall/base/json_text.h"
#include "parshall/base/number.h"
#include "parshall/base/strings.h"
#include "parshall/profile/suggest/scales.h"

namespace parshall {
namespace {

using OptionalBound = std::optional<std::string>;

constexpr std::string_view kNeverNegativeWords =
    "count cnt num qty price cost fare distance dist duration speed weight mass length width "
    "height "
    "size area age population bytes latency precip precipitation rainfall";
constexpr std::string_view kSignedWords =
    "temp temperature dew dewp dewpoint delay diff difference delta change growth balance profit "
    "net "
    "offset alt altitude elevation error residual return adjustment tz";
/// Labels and running totals, of which tomorrow's may be any amount higher.
constexpr std::string_view kUnboundedWords =
    "code zip zipcode postcode seq sequence serial version revision epoch timestamp ts unix "
    "cumulative cum odometer counter";

/// Null where no check can leave out the values that are no finite numbers.
SuggestedCheck* AddBetween(ColumnChecks& column, const OptionalBound& min,
                           const OptionalBound& max) {
  const ColumnProfile& profile = column.profile();
  const bool clean = column.Unfit() + profile.nans + profile.infinities == 0;
  if ((!min && !max) || (!clean && column.IsElement())) return nullptr;
  SuggestedCheck& check = column.Add("between");
  if (min) check.settings.emplace_back("min", *min);
  if (max) check.settings.emplace_back("max", *max);
  if (clean) return &check;
  // With a tolerance in its place, a few values out of range would go unseen.
  const std::string name = PathInSql(profile.path);
  const std::string where = profile.guessed
                                ? Concat("TRY_CAST(", name, " AS DECIMAL(38,0)) IS NOT NULL")
                                : Concat("abs(", name, ") < CAST('Infinity' AS DOUBLE)");
  check.settings.emplace_back("where", JsonString(where));
  check.remark = "It looks at finite numbers only, as the data has other values too.";
  return &check;
}

void Remark(SuggestedCheck* check, const std::string& remark) {
  if (check != nullptr)
    check->remark = Concat(remark, check->remark.empty() ? "" : " ", check->remark);
}

SuggestedCheck* AsWarning(SuggestedCheck* check) {
  return check != nullptr ? &check->Warning() : nullptr;
}

/// At least ten years before the first, and after the last or today.
std::pair<int64_t, int64_t> YearsAround(const ColumnChecks& column, int64_t first, int64_t last) {
  constexpr int64_t kSpareYears = 10;
  return {first - std::max(kSpareYears, (last - first) / 2),
          std::max(last, column.this_year()) + kSpareYears};
}

bool GrowsWithTime(ColumnChecks& column) {
  const NameWords& words = column.words();
  const bool is_epoch =
      words.Has("time at date created updated") && *ToDouble(column.profile().min) >= 1e8;
  return column.IsId() || is_epoch || words.Has(kUnboundedWords) ||
         std::ranges::count(column.checks(), "unique", &SuggestedCheck::name) > 0;
}

const Value& QuantileAt(const ColumnProfile& column, int percent) {
  return std::ranges::find(column.quantiles, percent, &ColumnProfile::Quantile::percent)->value;
}

/// For values that keep close together far from 0, as air pressure does.
std::optional<std::pair<std::string, std::string>> NarrowRange(const ColumnProfile& column) {
  const double least = *ToDouble(column.min);
  const double most = *ToDouble(column.max);
  if (column.distinct < kEnoughValues || least < 1 || most > 1e15 || most - least > least / 8)
    return std::nullopt;
  const double room = 3 * (most - least) + least / 5;
  const int exponent = static_cast<int>(std::floor(std::log10(least))) - 1;
  const double unit = std::pow(10.0, exponent);
  return std::pair(FormatDecimal(std::llround(std::floor((least - room) / unit)), -exponent),
                   FormatDecimal(std::llround(std::ceil((most + room) / unit)), -exponent));
}

void SuggestObservedRange(ColumnChecks& column) {
  const ColumnProfile& profile = column.profile();
  const double least = *ToDouble(profile.min);
  const double most = *ToDouble(profile.max);
  const bool mostly_zero = ToDouble(QuantileAt(profile, 50)) == 0;
  // The next extreme of a long tail may be many times the last.
  const auto beyond = [&](double extreme) {
    const bool tail = std::abs(extreme - *profile.mean) >
                      5 * std::max(std::abs(*profile.mean), profile.stddev.value_or(0));
    const int of_tail = profile.count < 10'000 ? 10 : 5;
    return RoundedOut(extreme * (tail || (mostly_zero && profile.distinct > 2 && least >= 0) ||
                                         profile.count < kEnoughValues
                                     ? of_tail
                                     : 2));
  };
  OptionalBound min = least >= 0 ? "0" : beyond(least);
  OptionalBound max = most <= 0 ? "0" : beyond(most);
  const bool is_signed = column.words().Has(kSignedWords);
  const bool grows = GrowsWithTime(column);
  if (const auto narrow = NarrowRange(profile); narrow && !grows) {
    std::tie(min, max) = *narrow;
  } else if (is_signed && !grows) {
    // It may cross 0, so each side has room by the quartile on the other too.
    const double low = *ToDouble(QuantileAt(profile, 25));
    const double high = *ToDouble(QuantileAt(profile, 75));
    if (high > 0 && least > -high / 2) min = RoundedOut(-high);
    if (low < 0 && most < -low / 2) max = RoundedOut(-low);
  }
  if (grows || (least == 0 && most == 0)) max.reset();
  if ((grows && least < 0) || (is_signed && least == 0 && most == 0)) min.reset();
  if (min == "0" && !is_signed && (column.IsId() || column.words().Has(kNeverNegativeWords))) {
    AddBetween(column, std::exchange(min, std::nullopt), std::nullopt);
  }
  SuggestedCheck* check = AsWarning(AddBetween(column, min, max));
  const Value& usual = QuantileAt(profile, 99);
  if (max && !mostly_zero && *ToDouble(usual) > 0 && most > 20 * *ToDouble(usual)) {
    Remark(check, Concat("99% are at most ", ToString(usual), ", so ", ToString(profile.max),
                         " may be a fault. If it is, lower the maximum."));
  }
}

}  // namespace

void SuggestRange(ColumnChecks& column) {
  const ColumnProfile& profile = column.profile();
  if (const std::optional<NaturalRange> range = NaturalRangeOf(column)) {
    SuggestedCheck* check =
        AddBetween(column, std::to_string(range->least), std::to_string(range->most));
    if (range->is_doubtful) AsWarning(check);
    if (!range->noun.empty()) Remark(check, Concat("It seems to be ", range->noun, "."));
    return;
  }
  if (IsYearNumber(column)) {
    const auto [low, high] = YearsAround(column, std::llround(*ToDouble(profile.min)),
                                         std::llround(*ToDouble(profile.max)));
    return static_cast<void>(
        AsWarning(AddBetween(column, std::to_string(low), std::to_string(high))));
  }
  if (column.Unfit() == 0 && SeemsDateNumber(column)) {
    column.NextReading();
    column.Add("parses_as", {{"type", JsonString("date")}, {"format", JsonString("yyyyMMdd")}})
        .confidence = Confidence::kPossible;
    column.NextReading();
  } else if (column.Unfit() == 0 && !column.IsElement() && SeemsClockNumber(column)) {
    column.NextReading();
    Remark(AddBetween(column, "0", "2400"), "It seems to be a time of day, written as hhmm.");
    SuggestedCheck& minutes = column.Add("satisfies");
    minutes.settings = {{"expr", JsonString(PathInSql(profile.path) + " % 100 < 60")}};
    minutes.confidence = Confidence::kPossible;
    column.NextReading();
  }
  SuggestObservedRange(column);
}

void SuggestDateRange(ColumnChecks& column) {
  if (column.IsElement() && column.Unfit() > 0) return;
  const auto [low, high] =
      YearsAround(column, *YearOf(column.profile().min), *YearOf(column.profile().max));
  SuggestedCheck::Settings settings;
  if (low > 0 && low <= 9999)
    settings.emplace_back("min", JsonString(ZeroPadded(low, 4) + "-01-01"));
  if (high <= 9999) settings.emplace_back("max", JsonString(ZeroPadded(high, 4) + "-12-31"));
  if (settings.empty()) return;
  if (column.Unfit() > 0) settings.emplace_back("tolerance", column.UnfitTolerance());
  column.Add("between", std::move(settings)).Warning();
}

}  // namespace parshall
