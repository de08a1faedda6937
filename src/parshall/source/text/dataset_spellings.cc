#include "parshall/source/text/dataset_spellings.h"

#include <set>

#include "parshall/base/strings.h"
#include "parshall/source/text/guess_cells.h"

namespace parshall {
namespace {

/// How a note goes on after the columns' names, and before them what it calls their cells.
std::pair<std::string, std::string> RemarkOn(const Spelling& spelling) {
  const std::string& pattern = spelling.date_pattern;
  const std::string left = ", so they are text and not dates; give the source setting date_format";
  switch (spelling.ambiguity) {
    case DateAmbiguity::kOrder:
      return {"dates", Concat("are ambiguous, as the day or the month may come first", left, ": ",
                              pattern, " or ", MonthFirst(pattern))};
    case DateAmbiguity::kBothOrders:
      return {"dates", "have the day first in some rows and the month in others" + left};
    case DateAmbiguity::kCentury:
      return {"dates",
              Concat("are ambiguous, as their year has two digits", left, ", such as M/d/yy")};
    default:
      if (!pattern.empty()) return {"dates", "are read as " + pattern};
      return {"numbers",
              spelling.numbers == NumberStyle::kGrouped
                  ? "are read with marks between thousands"
                  : "are read with a decimal comma, and any point as a mark between thousands"};
  }
}

}  // namespace

void SettleDates(const std::vector<Spellings*>& files) {
  std::map<int, std::set<std::string>> of_column;
  std::set<std::string> of_any;
  for (const Spellings* file : files) {
    for (const auto& [column, spelling] : *file) {
      if (!spelling.reads_dates()) continue;
      of_column[column].insert(spelling.date_pattern);
      of_any.insert(spelling.date_pattern);
    }
  }
  for (Spellings* file : files) {
    for (auto& [column, spelling] : *file) {
      if (spelling.ambiguity != DateAmbiguity::kOrder) continue;
      const std::string month_first = MonthFirst(spelling.date_pattern);
      const auto& known = of_column.contains(column) ? of_column[column] : of_any;
      if (known.contains(spelling.date_pattern) == known.contains(month_first)) continue;
      if (known.contains(month_first)) spelling.date_pattern = month_first;
      spelling.ambiguity = DateAmbiguity::kNone;
    }
    for (const auto& [column, patterns] : of_column) {
      Spelling& spelling = (*file)[column];
      if (patterns.size() == 1 && spelling.date_pattern.empty()) {
        spelling = {.date_pattern = *patterns.begin()};
      }
    }
  }
}

void SettleNumbers(const std::vector<Spellings*>& files, const ShownMarks& shown) {
  for (Spellings* file : files) {
    for (auto& [column, spelling] : *file) {
      if (spelling.marks != OpenMarks::kEither) continue;
      const auto marks = shown.find({column, spelling.delimiter});
      if (marks == shown.end() || marks->second.size() > 1) continue;
      const bool comma = marks->second.contains(',');
      spelling.marks = comma ? OpenMarks::kNone : OpenMarks::kThousands;
      if (comma) spelling.numbers = NumberStyle::kComma;
    }
  }
}

std::string AmbiguityOfDates(const Spelling& spelling, const std::string& column) {
  return Concat("the dates in ", Quoted(column), " ", RemarkOn(spelling).second);
}

std::vector<std::string> NotesOn(const std::vector<Spellings*>& files, const Schema& schema) {
  constexpr size_t kListed = 10;
  std::map<std::pair<std::string, std::string>, std::set<int>> remarks;
  for (const Spellings* file : files) {
    for (const auto& [column, spelling] : *file) {
      if (spelling.guessed && (spelling.changes_cells() || !spelling.date_pattern.empty()))
        remarks[RemarkOn(spelling)].insert(column);
    }
  }
  std::vector<std::string> notes;
  for (const auto& [remark, columns] : remarks) {
    std::vector<std::string> names;
    for (const int column : columns) {
      if (names.size() < kListed) names.push_back(Quoted(schema[column].name));
    }
    notes.push_back(Concat("the ", remark.first, " in ", Join(names, ", "),
                           columns.size() > kListed ? " and more " : " ", remark.second));
  }
  return notes;
}

}  // namespace parshall
