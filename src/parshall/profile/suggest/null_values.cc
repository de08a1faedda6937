#include "parshall/profile/suggest/null_values.h"

#include <algorithm>
#include <set>

#include "parshall/profile/suggest/names.h"

namespace parshall {
namespace {

/// Among words too these mean a missing value, where `None` or `-` may be an answer.
constexpr std::string_view kNullsAmongWords = "NA N/A n/a #N/A <NA> NaT NULL null (null) \\N";

/// The setting is for all columns, and NA is also Namibia and North America.
bool MayNamePlace(const ColumnProfile& column, const std::string& text) {
  return text == "NA" && column.placeholders == 0 && !column.pattern.empty() &&
         NameWords(column.name)
             .Has(
                 "country nation nationality continent region iso iso2 cc "
                 "market territory geo zone area");
}

void CountAsNull(const std::string& text, int64_t times, ColumnProfile& column) {
  if (column.placeholders > 0) return;  // They are among its nulls already.
  column.count -= times;
  column.nulls += times;
  if (column.distinct > 0) --*column.distinct;
  std::erase_if(column.frequent, [&](const auto& entry) { return entry.value == Value(text); });
}

}  // namespace

NullValues AdoptNullValues(ProfileWithPlaceholders& profile) {
  std::set<std::string> chosen;
  std::set<std::string> doubtful;
  for (const auto& [index, found] : profile.placeholders) {
    const ColumnProfile& column = profile.columns[index];
    for (const auto& [text, times] : found) {
      const bool among_words = column.pattern.empty() && IsAmong(text, kNullsAmongWords);
      if (column.placeholders > 0 || among_words) chosen.insert(text);
      if (MayNamePlace(column, text)) doubtful.insert(text);
    }
  }
  for (const std::string& text : doubtful) chosen.erase(text);

  NullValues adopted{.texts = {chosen.begin(), chosen.end()}};
  for (const auto& [index, found] : profile.placeholders) {
    ColumnProfile& column = profile.columns[index];
    int64_t left = 0;
    const int64_t before = column.count;
    for (const auto& [text, times] : found) {
      if (chosen.contains(text)) CountAsNull(text, times, column);
      if (!chosen.contains(text)) left += times;
    }
    if (column.count < before) adopted.text_columns.push_back(column.name);
    column.placeholders = std::min(column.placeholders, left);
  }
  return adopted;
}

}  // namespace parshall
