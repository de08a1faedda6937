#include "parshall/check/sql/cell_form.h"

#include <arrow/type.h>

#include <algorithm>
#include <set>
#include <utility>

#include "parshall/base/spans.h"
#include "parshall/base/strings.h"
#include "parshall/check/text_remedies.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

/// A member takes room in every row.
constexpr size_t kMostQueriedMembers = 1000;

Type SettledType(const Type& guess, const CellCounts& cells) {
  const bool widens = guess.is(Kind::kNull) || guess.is_exact_number() || guess.is(Kind::kDate);
  return widens && !guess.stored ? cells.Widen(guess) : guess;
}

}  // namespace

CellSurvey::CellSurvey(std::string column, std::string path) : column_(std::move(column)) {
  guess_.name = std::move(path);
}

bool CellSurvey::IsNeeded(const Type& guess, const CellCounts& cells) {
  if (guess.stored || guess.is_unusable()) return false;
  if (guess.is_opaque()) return true;
  const Type type = SettledType(guess, cells);
  if (type.is_number())
    return cells[CellShape::kPaddedInteger] > 0 || (type.is_floating() && TraitsOf(guess).codes);
  return type.is(Kind::kString) && cells.total() > 0 &&
         (guess.is(Kind::kNull) || TraitsOf(guess).stands_for_values);
}

void CellSurvey::AddCell(Text cell) {
  const int64_t numbers = guess_.cells.numbers();
  guess_.AddCell(cell);
  if (guess_.cells.numbers() > numbers) {
    const std::pair widths(cell.size(), cell.find_first_not_of("0123456789"));
    if (numbers == 0) widths_ = widths;
    widths_differ_ |= widths != widths_ || !IsDigit(cell[0]);
    padded_ += IsCode(cell) && cell.find_first_of("eE") == Text::npos ? 1 : 0;
  } else if (cell.find(':') != Text::npos) {
    times_ += ParseTimeOfDay(cell) ? 1 : 0;
    durations_ += ParseDuration(cell) ? 1 : 0;
  }
}

void CellSurvey::AddNested(Text cell) {
  const JsonKind kind = cell.starts_with('{') ? JsonKind::kObject : JsonKind::kArray;
  if (!AddParts({kind, cell})) AddCell(cell);
}

void CellSurvey::Add(const JsonValue& value) {
  if (value.kind >= JsonKind::kObject) {
    AddParts(value);
  } else if (value.kind != JsonKind::kNull) {
    AddCell(value.text);
  }
}

bool CellSurvey::AddParts(const JsonValue& value) {
  const auto add_element = [&](Text, const JsonValue& element) {
    if (elements_.empty()) elements_.push_back({column_, guess_.name + "[]"});
    elements_[0].Add(element);
  };
  const auto add_member = [&](Text key, const JsonValue& member) {
    auto known = positions_.find(key);
    if (known == positions_.end()) {
      has_too_many_ = members_.size() == kMostQueriedMembers;
      if (has_too_many_) return;
      known = positions_.emplace(key, members_.size()).first;
      members_.push_back({column_, Concat(guess_.name, ".", key)});
    }
    members_[known->second].Add(member);
  };
  const bool is_object = value.kind == JsonKind::kObject;
  const bool is_json = is_object ? JsonScanner().Scan(value.text, value.kind, add_member)
                                 : JsonScanner().Scan(value.text, value.kind, add_element);
  if (is_json) ++(is_object ? guess_.objects : guess_.arrays);
  return is_json;
}

void CellSurvey::RefuseJson(const std::string& finding) const {
  TypeError(Concat(Quoted(guess_.name), " has ", finding, ", so a query has no type for it; give ",
                   TheTypesSetting(column_), " to get the column as JSON text"));
}

CellForm CellSurvey::FormOfJson() const {
  const int64_t nested = guess_.objects + guess_.arrays;
  if (nested == 0) return FormOf(guess_.ToType(), guess_.cells);
  if (guess_.cells.total() > 0 || nested > std::max(guess_.objects, guess_.arrays))
    RefuseJson(Concat("both ", guess_.arrays > 0 ? "arrays" : "objects", " and other values"));
  CellForm form{.path = guess_.name};
  if (guess_.arrays > 0) {
    form.parts = {elements_.empty() ? CellForm{.type = arrow::utf8()} : elements_[0].FormOfJson()};
    form.type = arrow::list(form.parts[0].type);
    return form;
  }
  if (has_too_many_) RefuseJson(Concat("over ", Grouped(kMostQueriedMembers), " different keys"));
  arrow::FieldVector fields(members_.size());
  for (const CellSurvey& member : members_) form.parts.push_back(member.FormOfJson());
  std::set<std::string> lower;
  for (const auto& [key, at] : positions_) {
    if (!lower.insert(Lower(key)).second) RefuseJson("keys that differ only in case");
    fields[at] = arrow::field(key, form.parts[at].type);
  }
  form.type = arrow::struct_(fields);
  return form;
}

CellForm CellSurvey::FormOfText(const Type& guess) const {
  CellForm form{.path = guess_.name, .type = arrow::utf8()};
  const int64_t values = guess_.cells.total() - guess_.cells[CellShape::kPlaceholder];
  if (2 * std::max(times_, durations_) > values) {
    form.type = times_ >= durations_ ? arrow::time64(arrow::TimeUnit::MICRO)
                                     : arrow::duration(arrow::TimeUnit::MICRO);
    return form;
  }
  const Type seen = guess.is(Kind::kNull) && values > 0 ? guess_.ToType() : guess;
  if (seen.problem) TypeError(WhyNoValues(*seen.problem, column_));
  form.placeholders_are_null = TraitsOf(seen).stands_for_values;
  return form;
}

CellForm CellSurvey::FormOf(const Type& guess, const CellCounts& cells) const {
  if (guess.is_opaque()) return FormOfJson();
  const Type type = SettledType(guess, cells);
  if (type.is(Kind::kString) && !guess.stored && !guess.is_unusable()) return FormOfText(guess);
  if (guess.problem) TypeError(WhyNoValues(*guess.problem, column_));
  if (padded_ == 0) {
    return {.path = guess_.name,
            .type = TypeToArrow(type),
            .marks = TraitsOf(guess).marks,
            .is_declared = guess.stored != nullptr,
            .placeholders_are_null = !type.is(Kind::kString)};
  }
  // Codes of one width are in the same order as text and as numbers.
  if (!widths_differ_ && cells.numbers() + cells[CellShape::kPlaceholder] == cells.total())
    return {.path = guess_.name, .type = arrow::utf8()};
  const std::string finding = "numbers with leading zeros among cells of other widths or kinds";
  if (guess_.name != column_) RefuseJson(finding);
  TypeError(Concat(Quoted(column_), " has ", finding, ", so they may be codes or numbers; give ",
                   TheTypesSetting(column_), " or {", column_, ": ", type.ToString(), "}"));
}

}  // namespace parshall
