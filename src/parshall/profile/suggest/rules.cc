#include "parshall/profile/suggest/rules.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "parshall/base/json_text.h"
#include "parshall/base/number.h"
#include "parshall/base/strings.h"
#include "parshall/expr/binder.h"
#include "parshall/expr/cells/text_shapes.h"
#include "parshall/expr/parse/lexer.h"
#include "parshall/profile/suggest/numbers.h"
#include "parshall/profile/suggest/scales.h"
#include "parshall/profile/suggest/texts.h"

namespace parshall {
namespace {

/// What the rest of the table says about a column.
struct Surroundings {
  /// The struct that it is a field of, or null.
  const ColumnProfile* parent;
  bool is_first;
  /// Some column of measurements has nulls.
  bool has_gaps;
};

bool IsMeasurement(const ColumnProfile& column) {
  return column.type == "double" || column.type == "float";
}

std::string HeadingOf(const ColumnProfile& column) {
  std::vector<std::string> facts = {column.type};
  if (column.count == 0) facts.emplace_back("no values to learn from");
  if (column.nulls > 0 && column.count > 0) facts.push_back(Counted(column.nulls, "null"));
  if (column.distinct > 0) {
    facts.push_back(
        Concat(column.estimated ? "about " : "", Counted(*column.distinct, "distinct value")));
  }
  if (column.mean || YearOf(column.min)) {
    facts.push_back(Concat("from ", ToString(column.min), " to ", ToString(column.max)));
  }
  return Concat(Quoted(column.name), ": ", Join(facts, ", "));
}

/// There is room for three times the odds of a null, and for five points more of them.
void SuggestCompleteness(ColumnChecks& column) {
  const int64_t rows = column.profile().count + column.profile().nulls;
  const double share = ShareOf(column.profile().count, rows);
  const double noise = std::sqrt(share * (1 - share) / static_cast<double>(rows));
  const double least = std::min(share - 0.05, share / (3 - 2 * share)) - 3 * noise;
  if (least < 0.05) return;
  column.Add("completeness", {{"min", FormatDecimal(5 * static_cast<Int128>(20 * least), 2)}})
      .Warning();
}

void SuggestNulls(ColumnChecks& column, const Surroundings& around) {
  const ColumnProfile& profile = column.profile();
  const auto is_placeholder = [](const ColumnProfile::Frequent& entry) {
    const auto* text = std::get_if<std::string>(&entry.value);
    return text != nullptr && IsPlaceholder(*text);
  };
  // Nothing says whether these are missing.
  if (profile.guessed &&
      profile.distinct == std::ranges::count_if(profile.frequent, is_placeholder))
    return;
  if (column.IsElement()) {
    if (profile.nulls == 0) column.Add("not_null");
  } else if (profile.nulls == 0 && around.has_gaps && IsMeasurement(profile)) {
    column.Add("not_null",
               {{"tolerance", *RoundedOut(std::clamp(ShareOf(3, profile.count), 0.01, 0.1))}},
               "It has no nulls yet, but other measurements do.");
  } else if (profile.nulls == 0) {
    column.Add("not_null");
  } else if (around.parent != nullptr && around.parent->count == profile.count) {
    column.Add("not_null",
               {{"where", JsonString(PathInSql(around.parent->path) + " IS NOT NULL")}});
  } else {
    SuggestCompleteness(column);
  }
}

void SuggestUnique(ColumnChecks& column, bool is_first) {
  const ColumnProfile& profile = column.profile();
  if (column.IsElement() || !profile.distinct || CalendarRange(column)) return;
  const bool all_differ = !profile.estimated && profile.distinct == profile.count;
  // Six times a sketch's standard error is allowed for.
  const bool seems_unique =
      profile.count >= (is_first ? 10 : kEnoughValues) &&
      (profile.estimated ? ShareOf(*profile.distinct, profile.count) >= 0.95 : all_differ);
  // Measurements and free text may all differ today by chance.
  const bool codes = profile.type == "string" && !profile.pattern.empty();
  const bool serial =
      column.IsWhole() && profile.mean &&
      *ToDouble(profile.max) - *ToDouble(profile.min) < 2 * static_cast<double>(profile.count);
  const bool named = column.IsId() && (seems_unique || (all_differ && profile.count > 1));
  if (!named && !((codes || serial) && seems_unique && profile.nulls == 0)) return;
  SuggestedCheck& check = column.Add("unique");
  if (profile.estimated) check.confidence = Confidence::kPossible;
  if (profile.estimated || serial || is_first) return;
  check.Warning().remark = "Only a warning, as so few values may all differ by chance.";
}

/// Zeros, or a few amounts that are whole today, may be followed by fractions.
bool MayBeFractional(const ColumnChecks& column) {
  const ColumnProfile& profile = column.profile();
  if (!profile.mean || column.IsId() || CalendarRange(column)) return false;
  if (column.words().Has("count cnt num qty quantity is has flag")) return false;
  const bool is_amount = column.words().Has(
      "price amount cost total fee rate ratio share pct percent % avg mean score weight value");
  return (ToDouble(profile.min) == 0 && ToDouble(profile.max) == 0) ||
         (is_amount && profile.distinct < kEnoughValues);
}

void SuggestType(ColumnChecks& column) {
  const ColumnProfile& profile = column.profile();
  if (!profile.mean && !YearOf(profile.min) && profile.type != "boolean") return;
  if (column.IsElement() && column.Unfit() > 0) return;
  const std::string type = MayBeFractional(column) ? "double" : profile.type;
  SuggestedCheck& check = column.Add("parses_as", {{"type", JsonString(type)}});
  if (column.Unfit() == 0) return;
  std::vector<std::string> examples(profile.misfit_examples.size());
  std::ranges::transform(profile.misfit_examples, examples.begin(), Quoted);
  check.settings.emplace_back("tolerance", column.UnfitTolerance());
  check.remark = Concat("It allows for ", Counted(column.Unfit(), "cell"), " of another kind",
                        examples.empty() ? "" : ", such as ", Join(examples, " and "), ".");
}

Section ColumnRules(const ColumnProfile& profile, const Surroundings& around, Timestamp now) {
  ColumnChecks column(profile, now);
  if (profile.count > 0) {
    SuggestNulls(column, around);
    SuggestUnique(column, around.is_first);
    if (profile.guessed) SuggestType(column);
    if (profile.mean) SuggestRange(column);
    if (YearOf(profile.min)) SuggestDateRange(column);
    if (profile.type == "string") SuggestForTexts(column);
  }
  return {HeadingOf(profile), std::move(column.checks())};
}

/// Whether it lies within a column that is itself an element.
bool IsInside(const ColumnProfile& column, const ColumnProfile& outer) {
  return column.name.starts_with(outer.name + ".") || column.name.starts_with(outer.name + "[");
}

/// Whether the keys of JSON objects are data: many that are each rare, or mostly like ids.
bool AreKeysOfMap(const std::vector<const ColumnProfile*>& members, int64_t objects) {
  int64_t seen = 0;
  int64_t values = 0;
  int64_t ids = 0;
  for (const ColumnProfile* member : members) {
    const std::string key = SplitPath(member->name).back();
    seen += member->count > 0 ? 1 : 0;
    values += member->count;
    ids += key.find('@') != key.npos || std::ranges::count_if(key, IsDigit) >= 4 ? 1 : 0;
  }
  return (seen >= 10 && 5 * values < seen * objects) || (ids >= 3 && 2 * ids > std::ssize(members));
}

/// The members of JSON maps, which the next file may well lack, and all that is within them.
std::set<const ColumnProfile*> KeysOfMaps(const Profile& profile,
                                          std::set<const ColumnProfile*>* maps) {
  std::set<const ColumnProfile*> keys;
  const auto end = profile.columns.end();
  for (auto object = profile.columns.begin(); object != end; ++object) {
    if (!object->guessed || object->type != "struct" || keys.contains(&*object)) continue;
    const std::string prefix =
        (object->path.size() == 1 ? QuoteName(object->name) : object->name) + ".";
    std::vector<const ColumnProfile*> inside;
    std::vector<const ColumnProfile*> members;
    for (auto column = object + 1; column != end && column->name.starts_with(prefix); ++column) {
      inside.push_back(&*column);
      if (members.empty() || !IsInside(*column, *members.back())) members.push_back(&*column);
    }
    if (!AreKeysOfMap(members, object->count)) continue;
    maps->insert(&*object);
    keys.insert(inside.begin(), inside.end());
  }
  return keys;
}

Section TableRules(const Profile& profile, const std::vector<const ColumnProfile*>& columns) {
  Section section{.heading = "The table"};
  section.checks.push_back({"row_count", {{"min", profile.rows > 0 ? "1" : "0"}}});
  if (profile.rows >= 100) {
    const std::string rows = std::to_string(profile.rows);
    const std::string tenth = rows[0] + std::string(rows.size() - 2, '0');
    section.checks.push_back({"row_count", {{"min", tenth}, {"severity", JsonString("warning")}}});
  }
  std::vector<std::string> names;
  std::vector<std::string> types;
  for (const ColumnProfile* column : columns) {
    if (column->path.size() > 1) continue;
    const bool has_name =
        column->type != "void" && column->type != "other" && !column->type.starts_with("interval");
    // YAML takes no key of over 1,024 characters.
    const bool typed = !column->guessed && has_name && JsonString(column->name).size() < 1000;
    if (typed) types.push_back(Concat(JsonString(column->name), ": ", JsonString(column->type)));
    if (!typed) names.push_back(JsonString(column->name));
  }
  if (!types.empty()) {
    const std::string mapping = Concat("{", Join(types, ", "), "}");
    section.checks.push_back({"schema", {{"strict", "false"}, {"columns", mapping}}});
  }
  if (!names.empty()) section.checks.push_back({"has_columns", {{"columns", ListInJson(names)}}});
  return section;
}

}  // namespace

std::vector<Section> SuggestChecks(const Profile& profile, Timestamp now) {
  std::map<std::string_view, int> uses;
  for (const ColumnProfile& column : profile.columns) ++uses[column.name];
  const bool has_gaps = std::ranges::any_of(profile.columns, [](const ColumnProfile& column) {
    return column.path.size() == 1 && IsMeasurement(column) && column.nulls > 0;
  });
  std::map<std::vector<std::string>, const ColumnProfile*> by_path;
  std::vector<const ColumnProfile*> columns;
  std::vector<Section> sections(1);
  // Elements follow their array, and get no checks if it, or an element above them, cannot be
  // entered.
  bool enters_array = false;
  const ColumnProfile* closed = nullptr;
  std::set<const ColumnProfile*> maps;
  const std::set<const ColumnProfile*> keys = KeysOfMaps(profile, &maps);
  for (const ColumnProfile& column : profile.columns) {
    if (keys.contains(&column)) continue;
    const bool is_element = column.path.empty();
    const ColumnProfile* parent = nullptr;
    if (is_element && (!enters_array || (closed != nullptr && IsInside(column, *closed)))) continue;
    if (!is_element) {
      enters_array = false;
      const auto found = by_path.find({column.path.begin(), column.path.end() - 1});
      if (column.path.size() > 1 && found == by_path.end()) continue;
      if (column.path.size() > 1) parent = found->second;
    }
    const bool is_blank = is_element ? column.name.ends_with(".``") : column.path.back().empty();
    const bool is_named = uses[column.name] == 1 && !is_blank && IsWritable(column.name);
    // A cell that is no object would fail the checks of every field.
    const bool is_open = is_named && column.misfits == 0;
    if (is_element && !is_open) closed = &column;
    if (!is_named) {
      sections.push_back({Quoted(column.name) + ": no checks, as the name does not tell it apart"});
      continue;
    }
    sections.push_back(ColumnRules(column, {parent, columns.empty(), has_gaps}, now));
    if (maps.contains(&column))
      sections.back().heading += "; its keys seem to be data, so they get no checks";
    if (is_element) continue;
    columns.push_back(&column);
    enters_array = is_open;
    if (is_open) by_path[column.path] = &column;
  }
  sections[0] = TableRules(profile, columns);
  return sections;
}

}  // namespace parshall
