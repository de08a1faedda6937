#include "parshall/source/text/sheet_choice.h"

#include <algorithm>
#include <set>
#include <string_view>

#include "parshall/base/error.h"
#include "parshall/base/strings.h"

namespace parshall {
namespace {

using SheetNames = std::vector<std::string>;

/// The value in each row of a sheet that has at most one in each, from the first value on.
std::vector<std::string_view> LinesOfSheet(std::string_view text) {
  const std::string marks = {kSheetDelimiter, '"', ' '};
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find(kSheetNewline));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    line.remove_prefix(std::min(line.find_first_not_of(marks), line.size()));
    line = line.substr(0, line.find_last_not_of(marks) + 1);
    if (!line.empty() || !lines.empty()) lines.push_back(line);
  }
  return lines;
}

bool StartsInLowerCase(std::string_view word) {
  return !word.empty() && word[0] >= 'a' && word[0] <= 'z';
}

/// A sentence or a line such as "Author: Ann", and not a name, an address or a code.
bool IsProse(std::string_view line) {
  if (line.find(": ") != std::string_view::npos) return true;
  if (line.empty() || IsDigit(line[0]) || StartsInLowerCase(line)) return false;
  int64_t words = 1;
  bool runs_on = line.ends_with('.');
  for (size_t at = 1; at < line.size(); ++at) {
    if (line[at - 1] != ' ' || line[at] == ' ') continue;
    ++words;
    runs_on = runs_on || StartsInLowerCase(line.substr(at));
  }
  return words > 2 && runs_on;
}

/// Unclear lines count as a table, as one that is taken for a cover would go unchecked.
bool AreHeaderAndValues(const std::vector<std::string_view>& lines) {
  if (lines.size() < 2) return false;
  const std::string_view first = lines[0];
  const int64_t words = std::ranges::count(first, ' ') + 1;
  if (StartsInLowerCase(first) || (words == 1 && first.find('_') != std::string_view::npos))
    return true;
  const int64_t gaps = std::ranges::count(lines, std::string_view());
  const int64_t below = std::ssize(lines) - gaps - 1;
  // The values of a column of comments are prose too.
  if (gaps == 0 && words <= 2 && below > 2 * words) return true;
  const int64_t prose = std::count_if(lines.begin() + 1, lines.end(), IsProse);
  const bool is_titled = words > 1 && lines[1].empty() && below <= 2;
  return 2 * prose < below && !is_titled;
}

/// A few lines of prose, one to a row.
bool IsCover(const internal::Sheet& sheet) {
  constexpr int64_t kMostLines = 30;
  return !sheet.is_cut && sheet.rows <= kMostLines && sheet.values == sheet.rows &&
         2 * sheet.texts > sheet.values && !AreHeaderAndValues(LinesOfSheet(sheet.text));
}

SheetNames TablesAmong(const std::vector<internal::Sheet>& sheets) {
  const bool all_covers = std::ranges::all_of(sheets, IsCover);
  SheetNames names;
  for (const internal::Sheet& sheet : sheets) {
    if (all_covers || !IsCover(sheet)) names.push_back(sheet.name);
  }
  return names;
}

[[noreturn]] void SeveralSheets(const InputFile& file, SheetNames names, std::string_view which) {
  std::ranges::transform(names, names.begin(), Quoted);
  throw Error(ErrorKind::kData,
              Concat(file.path, ": several sheets ", which, ": ", Join(names, ", "),
                     "; name one with sheet in the suite's source, or with --source sheet=NAME"));
}

/// If its header cannot be told, any of its cells may be a name.
std::vector<std::string> ColumnsOf(const InputFile& file, const ReadOptions& options,
                                   const internal::Sheet& sheet) {
  std::set<std::string> names;
  try {
    for (const Guess& column : PreviewFile(file, options, sheet.text)->Inspect().guess.members)
      names.insert(Lower(column.name));
  } catch (const Error&) {
    const std::string marks = {kSheetDelimiter, kSheetNewline, '"'};
    for (std::string_view rest = sheet.text; !rest.empty();) {
      const std::string_view cell = rest.substr(0, rest.find_first_of(marks));
      names.insert(Lower(Trim(cell)));
      rest.remove_prefix(std::min(cell.size() + 1, rest.size()));
    }
  }
  return {names.begin(), names.end()};
}

/// The sheets that have the suite's columns. None do if it names no column.
SheetNames FittingSheets(const InputFile& file, const ReadOptions& options,
                         const std::vector<internal::Sheet>& sheets, const HasNamedColumns& fits) {
  std::vector<std::string> folders;
  folders.reserve(file.partition_values.size());
  for (const auto& [key, value] : file.partition_values) folders.push_back(Lower(key));
  SheetNames names;
  if (sheets.size() < 2 || fits(folders)) return names;
  for (const internal::Sheet& sheet : sheets) {
    std::vector<std::string> columns = ColumnsOf(file, options, sheet);
    for (const std::string& key : folders) {
      if (std::ranges::count(columns, key) == 0) columns.push_back(key);
    }
    if (fits(columns)) names.push_back(sheet.name);
  }
  return names;
}

}  // namespace

std::string OnlyTable(const InputFile& file, const std::vector<internal::Sheet>& sheets) {
  const SheetNames tables = TablesAmong(sheets);
  if (tables.size() > 1) SeveralSheets(file, tables, "may hold the table");
  return tables.empty() ? "" : tables[0];
}

std::string SheetFor(const std::vector<InputFile>& files, const Bits& chosen,
                     const ReadOptions& options, const HasNamedColumns& fits) {
  if (!options.text.sheet.empty() || !fits || !chosen.Any()) return options.text.sheet;
  std::set<std::string> names;
  bool needs_name = false;
  for (int64_t i = chosen.Next(0); i < chosen.size(); i = chosen.Next(i + 1)) {
    const InputFile& file = files[i];
    if (DetectFormat(file, options).name != "Excel") return {};
    const std::vector<internal::Sheet> sheets = PreviewSheets(file, options);
    const SheetNames fitting = FittingSheets(file, options, sheets, fits);
    if (fitting.size() > 1) SeveralSheets(file, fitting, "have the suite's columns");
    names.insert(fitting.empty() ? OnlyTable(file, sheets) : fitting[0]);
    needs_name = needs_name || (!fitting.empty() && fitting != TablesAmong(sheets));
    if (needs_name && names.size() > 1) {
      SeveralSheets(file, {names.begin(), names.end()},
                    "have the suite's columns, in this workbook and those before it");
    }
  }
  return needs_name ? *names.begin() : "";
}

}  // namespace parshall
