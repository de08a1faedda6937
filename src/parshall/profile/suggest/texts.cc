#include "parshall/profile/suggest/texts.h"

#include <algorithm>
#include <ranges>

#include "parshall/base/json_text.h"
#include "parshall/base/strings.h"
#include "parshall/base/text_formats.h"
#include "parshall/expr/cells/text_shapes.h"

namespace parshall {
namespace {

using TextList = std::vector<std::string>;

/// Empty unless the profile lists every value.
TextList AllTextsOf(const ColumnProfile& column) {
  TextList texts;
  if (column.estimated || column.distinct != std::ssize(column.frequent)) return texts;
  for (const auto& entry : column.frequent) texts.push_back(ToString(entry.value));
  return texts;
}

std::string TextsInJson(TextList texts) {
  std::ranges::transform(texts, texts.begin(), JsonString);
  return ListInJson(texts);
}

/// A file's name is a hostname, a version an address, and a number JSON, so those need more.
bool ShowsFormat(const TextFormat& format, std::string_view text, const NameWords& words) {
  const bool is_cut = text.ends_with("…");
  if (format.name == "json") {
    return (text.starts_with('{') || text.starts_with('[')) && (is_cut || format.accepts(text));
  }
  if (is_cut) text.remove_suffix(std::string_view("…").size());
  if (format.name == "hostname" &&
      !(words.Has("host hostname domain fqdn") && text.find('.') != text.npos))
    return false;
  return !(format.name == "ipv4" && words.Has("version ver release build")) && format.accepts(text);
}

/// Only a scan shows whether the rest have the format of the examples, so each guess is a reading.
void GuessFormat(ColumnChecks& column) {
  TextList examples;
  for (const Value& value : column.Examples()) {
    if (!IsPlaceholder(ToString(value))) examples.push_back(ToString(value));
  }
  for (const TextFormat& format : kTextFormats) {
    const auto shown = std::ranges::count_if(examples, [&](const std::string& text) {
      return ShowsFormat(format, text, column.words());
    });
    // Both extremes of a column may be faults.
    if (shown == 0 && (format.name == "json" || !column.words().EndsWith(format.name))) continue;
    const SuggestedCheck::Settings named = {{"format", JsonString(format.name)}};
    if (shown == std::ssize(examples)) {
      column.NextReading();
      SuggestedCheck& strict = column.Add("format", named);
      strict.confidence = Confidence::kPossible;
      // The next address may be of the other version.
      const bool is_open = format.name.starts_with("ip") && !column.words().Has(format.name);
      if (is_open || column.profile().distinct < 10) strict.Warning();
    }
    column.NextReading();
    SuggestedCheck& most =
        column.Add("format", {named[0], {"tolerance", "0.05"}},
                   "Some values lack the format. Without the tolerance, they are shown.");
    most.Warning().confidence = Confidence::kPossible;
  }
  column.NextReading();
}

/// All the names of months or of weekdays, if the values are some of them.
TextList CalendarNames(const ColumnChecks& column, const TextList& texts) {
  constexpr std::string_view kMonths =
      "January February March April May June July August September October November December";
  constexpr std::string_view kDays = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday";
  if (texts.empty() || !column.words().Has("month mon day weekday dow dayofweek")) return {};
  using Spell = std::string (*)(std::string_view);
  const Spell as_it_is = [](std::string_view name) { return std::string(name); };
  TextList found;
  for (const std::string_view list : {kMonths, kDays}) {
    for (const size_t letters : {list.size(), size_t{3}}) {
      for (const Spell spell : {as_it_is, Spell{Lower}, Spell{Upper}}) {
        TextList names;
        for (const auto name : std::views::split(list, ' '))
          names.push_back(spell(std::string_view(name.begin(), name.end()).substr(0, letters)));
        const auto is_named = [&](const std::string& text) {
          return std::ranges::count(names, text) > 0;
        };
        // May is both a whole name and a short one.
        if (std::ranges::all_of(texts, is_named))
          found.insert(found.end(), names.begin(), names.end());
      }
    }
  }
  if (found.size() > 12) found.erase(std::find(found.begin() + 12, found.end(), texts[0]));
  return found;
}

/// Whether the values may name periods or batches, so that tomorrow's will be others.
bool MovesWithTime(const ColumnChecks& column, const TextList& texts) {
  const bool named =
      column.words().Has(
          "year quarter season month week day date hour time period batch run load file filename "
          "version release build snapshot partition") &&
      !column.words().EndsWith("type status kind state result mode unit");
  const auto has_digits = [](int count) {
    return [count](const std::string& text) {
      return !std::ranges::search_n(text, count, true, {}, IsDigit).empty();
    };
  };
  return std::ranges::any_of(texts, has_digits(4)) ||
         (named && (texts.size() <= 2 || std::ranges::all_of(texts, has_digits(1))));
}

/// Whether the values are few, and seem to come from a fixed list.
bool AreCategories(const ColumnChecks& column, const TextList& texts) {
  constexpr int64_t kLongest = 100;
  constexpr int64_t kRowsForEach = 5;
  const ColumnProfile& profile = column.profile();
  const auto is_whole = [](const std::string& text) {
    return IsWritable(text) && !text.ends_with("…");
  };
  // A set would fail the placeholders, which are no values to learn from.
  return !texts.empty() && !column.IsId() && profile.placeholders == 0 &&
         profile.count >= kRowsForEach * std::ssize(texts) && profile.lengths->max <= kLongest &&
         std::ranges::all_of(texts, is_whole) && !MovesWithTime(column, texts);
}

void SuggestShape(ColumnChecks& column) {
  const ColumnProfile& profile = column.profile();
  const ColumnProfile::Lengths& lengths = *profile.lengths;
  const bool enough = profile.distinct >= kEnoughValues;
  const bool codes = !profile.pattern.empty() && profile.distinct >= 10;
  // A number that counts up gets longer, unless it is padded with zeros.
  if ((enough || codes) && lengths.min == lengths.max && (!column.IsId() || lengths.max >= 16)) {
    const std::string length = std::to_string(lengths.min);
    column.Add("length", {{"min", length}, {"max", length}}).Warning();
  } else {
    const double most = static_cast<double>(lengths.max) * (profile.count < kEnoughValues ? 10 : 3);
    column
        .Add("length", {{"min", lengths.min > 0 ? "1" : "0"},
                        {"max", *RoundedOut(std::max(most, enough ? 20.0 : 50.0))}})
        .Warning();
  }
  if (enough && codes) column.Add("matches", {{"pattern", JsonString(profile.pattern)}}).Warning();
}

void SuggestSet(ColumnChecks& column, TextList texts) {
  constexpr int64_t kLongestClosedList = 10;
  constexpr int64_t kLongestList = 20;
  constexpr int64_t kEnoughRows = 100;
  const ColumnProfile& profile = column.profile();
  const int64_t size = std::ssize(texts);
  std::ranges::sort(texts);
  const SuggestedCheck::Settings set = {{"values", TextsInJson(texts)}};
  const auto& [rarest, times] = profile.frequent.back();
  const std::string rarity =
      Concat(Quoted(ToString(rarest)), " is in just ", Counted(times, "row"));
  // Where several values are rare, the next data will have others.
  const bool has_tail = size > 1 && profile.frequent[size - 2].count <= 2;
  const bool is_small = profile.count < kEnoughRows;
  if (size == 1 || size > kLongestClosedList || has_tail || is_small || column.IsElement()) {
    const bool is_short = size <= (has_tail ? kLongestClosedList : kLongestList);
    const bool listed = times > 2 || (is_short && !is_small);
    if (listed) column.Add("in_set", set).Warning();
    if (!listed || size > kLongestList) SuggestShape(column);
  } else if (times > 2) {
    const bool rare = ShareOf(times, profile.count) < 0.001;
    column.Add("in_set", set, rare ? rarity + ". Take it out if it is a fault." : "");
  } else {
    const double unseen = std::min(0.5, ShareOf(size, profile.count) + 0.01);
    column
        .Add("in_set", set,
             rarity + ", so there may be more values: a few are a warning, and many a failure.")
        .Warning();
    column.Add("in_set", {set[0], {"tolerance", *RoundedOut(unseen)}});
  }
}

}  // namespace

void SuggestForTexts(ColumnChecks& column) {
  const TextList texts = AllTextsOf(column.profile());
  if (const TextList names = CalendarNames(column, texts); !names.empty()) {
    column.Add("in_set", {{"values", TextsInJson(names)}});
    return;
  }
  GuessFormat(column);
  AreCategories(column, texts) ? SuggestSet(column, texts) : SuggestShape(column);
}

}  // namespace parshall
