#include "parshall/profile/suggest/column.h"

#include <algorithm>
#include <cmath>

#include "parshall/base/calendar.h"
#include "parshall/base/json_text.h"
#include "parshall/base/number.h"
#include "parshall/base/strings.h"
#include "parshall/base/utf8.h"
#include "parshall/expr/binder.h"
#include "parshall/expr/parse/lexer.h"

namespace parshall {

SuggestedCheck& SuggestedCheck::Warning() {
  settings.emplace_back("severity", JsonString("warning"));
  return *this;
}

ColumnChecks::ColumnChecks(const ColumnProfile& profile, Timestamp now)
    : profile_(profile),
      words_(profile.path.empty() ? SplitPath(profile.name).back() : profile.path.back()),
      this_year_(*YearOf(now)) {}

SuggestedCheck& ColumnChecks::Add(std::string name, SuggestedCheck::Settings settings,
                                  std::string remark) {
  settings.emplace(settings.begin(), "column", JsonString(profile_.name));
  return checks_.emplace_back(std::move(name), std::move(settings), std::move(remark),
                              profile_.guessed ? Confidence::kLikely : Confidence::kCertain, "",
                              reading_);
}

bool ColumnChecks::IsWhole() const {
  return profile_.type.ends_with("int") || profile_.type.ends_with(",0)");
}

bool ColumnChecks::IsId() const {
  return words_.EndsWith("id key uuid guid no nr number") &&
         (IsWhole() || profile_.type == "string" || profile_.type == "binary");
}

std::string ColumnChecks::UnfitTolerance() const {
  return *RoundedOut(
      std::min(0.9, ShareOf(2 * Unfit() + 3, profile_.count + profile_.placeholders)));
}

std::vector<Value> ColumnChecks::Examples() const {
  std::vector<Value> values = {profile_.min, profile_.max};
  for (const auto& quantile : profile_.quantiles) values.push_back(quantile.value);
  for (const auto& frequent : profile_.frequent) values.push_back(frequent.value);
  return values;
}

std::optional<std::string> RoundedOut(double value) {
  const double size = std::abs(value);
  if (!(size < 1e300)) return std::nullopt;
  if (size < 1e-300) return value < 0 ? "-1" : "1";
  const auto exponent = static_cast<int>(std::floor(std::log10(size)));
  const auto digit = static_cast<int>(std::ceil(size / std::pow(10.0, exponent) - 1e-9));
  const int signed_digit = value < 0 ? -digit : digit;
  if (std::abs(exponent) < 20) return FormatDecimal(signed_digit, -exponent);
  return Concat(std::to_string(signed_digit), ".0e", exponent < 0 ? "" : "+",
                std::to_string(exponent));
}

double ShareOf(int64_t part, int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

std::string ListInJson(const std::vector<std::string>& items) {
  return Concat("[", Join(items, ", "), "]");
}

bool IsWritable(std::string_view text) { return FindInvalidUtf8(text) == std::string_view::npos; }

std::string PathInSql(const std::vector<std::string>& path) {
  std::vector<std::string> parts;
  for (const std::string& name : path) {
    // Always quoted, as a plain name may be a keyword.
    const std::string quoted = QuoteName(name);
    parts.push_back(quoted.starts_with('`') ? quoted : Concat("`", name, "`"));
  }
  return Join(parts, ".");
}

std::optional<int64_t> YearOf(const Value& value) {
  if (const auto* date = std::get_if<Date>(&value)) return ToCivil(date->days_since_epoch).year;
  if (const auto* time = std::get_if<Timestamp>(&value)) {
    return ToCivil(FloorDiv(time->micros_since_epoch, kMicrosPerDay)).year;
  }
  return std::nullopt;
}

}  // namespace parshall
