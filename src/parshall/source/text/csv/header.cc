#include "parshall/source/text/csv/header.h"

#include <algorithm>
#include <array>
#include <set>

#include "parshall/base/strings.h"
#include "parshall/expr/cells/text_shapes.h"
#include "parshall/source/read_options.h"

namespace parshall::csv {
namespace {

constexpr size_t kMostTitles = 50;

bool LooksLikeHeader(const Record& record) {
  std::set<std::string_view> names;
  size_t years = 0;
  for (const std::string& cell : record.cells) {
    if (IsEmpty(cell)) continue;
    if (IsValue(cell) && !IsYear(cell)) return false;
    years += IsValue(cell) ? 1 : 0;
    names.insert(cell);
  }
  return !record.malformed && years < record.filled && (years == 0 || years > 1) &&
         2 * names.size() > record.filled;
}

/// Whether a word of the first record stands over a column of values.
bool NamesValues(Records records) {
  const std::vector<std::string>& names = records[0].cells;
  const Records rows = records.subspan(1, std::min<size_t>(records.size() - 1, 20));
  for (size_t i = 0; i < names.size(); ++i) {
    const auto is_value = [i](const Record& row) {
      return i < row.cells.size() && IsValue(row.cells[i]);
    };
    if (ShapeOf(names[i]) == CellShape::kText &&
        2 * std::ranges::count_if(rows, is_value) > std::ssize(rows)) {
      return true;
    }
  }
  return false;
}

/// Whether a record can be told from a header that lacks names and from one over ragged rows.
bool IsTitleOver(const Record& title, Records table, bool set_apart) {
  const Record& header = table[0];
  const size_t width = header.cells.size();
  if (title.filled == 0) return true;
  if (title.cells[0].starts_with('#') && title.cells.size() != width) return true;
  if (title.filled >= header.filled) return set_apart && title.cells.size() != width;
  if (set_apart) return true;
  // As pandas writes it, whose index has no name.
  if (IsEmpty(title.cells[0]) && !IsEmpty(title.cells.back())) return false;
  if (NamesValues(table)) return title.cells.size() == width || 2 * title.filled <= width;
  // Under one name, Smith, John is a ragged row and no header.
  return title.filled == 1 && (header.filled > 2 || !header.cells[1].starts_with(' '));
}

/// Whether the first record heads the others, and so is no footer or stray line.
bool Heads(Records table, Records above) {
  const auto rivals = std::ranges::count_if(above, [](auto& record) { return record.filled > 1; });
  if (table[0].filled < 2 || rivals >= std::ssize(table) || !LooksLikeHeader(table[0]))
    return false;
  const size_t width = table[0].cells.size();
  if (table.size() == 1) return table[0].after_blank || above.back().cells.size() != width;
  const size_t usual = UsualWidth(table.subspan(1));
  if (usual + 1 == width) return IsEmpty(table[0].cells.back());
  return usual == width || (usual == width + 1 && IsEmpty(table[1].cells.back()));
}

/// Whether nothing but their width sets the records above a header apart from the table.
bool MayBeOneColumn(Records records, size_t header) {
  const auto is_bare = [](const Record& title) {
    return title.cells.size() == 1 && !title.cells[0].starts_with('#');
  };
  return header > 0 && std::ranges::all_of(records.first(header), is_bare) &&
         !records[header].after_blank && !NamesValues(records.subspan(header));
}

bool IsUnit(std::string_view cell) {
  constexpr std::array<Text, 34> kUnits = {
      "$",  "€",  "£", "¥",  "%",   "°c",  "°f", "eur", "usd", "gbp", "chf", "kg",
      "mg", "g",  "t", "km", "m",   "cm",  "mm", "m2",  "m3",  "m²",  "m³",  "l",
      "ml", "ms", "s", "h",  "min", "pcs", "kw", "kwh", "m/s", "km/h"};
  cell = Trim(cell);
  const bool is_bracketed = (cell.starts_with('[') && cell.ends_with(']')) ||
                            (cell.starts_with('(') && cell.ends_with(')'));
  return is_bracketed ? std::ranges::none_of(cell, IsDigit)
                      : std::ranges::count(kUnits, Lower(cell)) > 0;
}

enum class Sort : uint8_t { kNumber, kYear, kDate, kTruth, kAddress, kWords };

Sort SortOf(std::string_view cell) {
  cell = Trim(cell);
  const CellShape shape = ShapeOf(cell);
  if (shape == CellShape::kBoolean) return Sort::kTruth;
  if (shape == CellShape::kInteger && IsYear(cell)) return Sort::kYear;
  if (shape <= CellShape::kFraction) return Sort::kNumber;
  if (IsDateOrTimestamp(cell) || TextShapeOf(cell) == TextShape::kLocalDate) return Sort::kDate;
  if (cell.size() == 7 && IsYear(cell.substr(0, 4)) && cell[4] == '-') return Sort::kDate;
  if (IsValue(cell)) return Sort::kNumber;
  const bool is_mail = cell.find('@', 1) < cell.rfind('.') && cell.find('.') != Text::npos;
  return is_mail || cell.find("://") != Text::npos ? Sort::kAddress : Sort::kWords;
}

/// Whether two cells have one form, as A0017 and B0342 do.
bool AreAlikeCodes(std::string_view a, std::string_view b) {
  const auto is_hex = [](char c) { return IsDigit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f'); };
  const bool is_long = a.size() >= 16;
  return std::ranges::count_if(a, IsDigit) >= 3 && std::ranges::equal(a, b, [&](char x, char y) {
           return is_long ? is_hex(x) == is_hex(y) : IsDigit(x) == IsDigit(y);
         });
}

enum class Likeness : uint8_t { kUnknown, kLikeName, kLikeCell };

/// What the cells of one column say about the cell above them.
Likeness LikenessOf(const std::string& name, size_t column, Records rows) {
  if (IsPlaceholder(name)) {
    // The first may be pandas' index, which has no name.
    const auto has_number = [column](const Record& row) {
      return column < row.cells.size() && IsValue(row.cells[column]);
    };
    const bool is_null = (column > 0 || !IsEmpty(name)) && std::ranges::any_of(rows, has_number);
    return is_null ? Likeness::kLikeCell : Likeness::kUnknown;
  }
  const Sort sort = SortOf(name);
  int64_t cells = 0;
  int64_t words = 0;
  int64_t alike = 0;
  bool recurs = false;
  for (const Record& row : rows) {
    if (column >= row.cells.size() || IsPlaceholder(row.cells[column])) continue;
    const std::string& cell = row.cells[column];
    const Sort other = SortOf(cell);
    ++cells;
    words += other == Sort::kWords ? 1 : 0;
    recurs = recurs || cell == name;
    const bool is_year_among_numbers = sort == Sort::kNumber && other == Sort::kYear;
    alike +=
        (sort == Sort::kWords ? AreAlikeCodes(name, cell) : other == sort || is_year_among_numbers);
  }
  if (cells == 0) return sort == Sort::kWords ? Likeness::kUnknown : Likeness::kLikeCell;
  if (sort == Sort::kWords && 2 * words < cells) return Likeness::kLikeName;
  if (recurs || 2 * alike > cells) return Likeness::kLikeCell;
  // Years and dates head the columns of many a wide table.
  const bool may_head = sort == Sort::kYear || sort == Sort::kDate;
  return may_head && 2 * words < cells ? Likeness::kLikeName : Likeness::kUnknown;
}

/// Whether a table's first record is more like its rows than like a header.
bool LooksLikeRow(Records table, bool by_spark) {
  const std::vector<std::string>& names = table[0].cells;
  const Records rows = table.subspan(1, std::min<size_t>(table.size() - 1, 100));
  int64_t like_names = 0;
  int64_t like_cells = 0;
  // As pandas writes it, whose index has no name and whose columns may have numbers for theirs.
  if (!by_spark && names.size() > 1 && names[0].empty() && names[1] == "0") return false;
  for (size_t i = 0; i < names.size(); ++i) {
    const Likeness likeness = LikenessOf(names[i], i, rows);
    if (likeness == Likeness::kLikeName && SortOf(names[i]) == Sort::kWords) return false;
    like_names += likeness == Likeness::kLikeName ? 1 : 0;
    like_cells += likeness == Likeness::kLikeCell ? 1 : 0;
  }
  return like_names < 2 && (by_spark || like_cells > 0);
}

}  // namespace

size_t FindHeader(Records records) {
  for (size_t at = 1; at < std::min(records.size(), kMostTitles); ++at) {
    const Records table = records.subspan(at);
    if (!Heads(table, records.first(at))) continue;
    // A subtitle may look like a header too.
    const bool wider_follows = table.size() > 1 && LooksLikeHeader(table[1]) &&
                               table[1].filled > table[0].filled &&
                               IsTitleOver(table[0], table.subspan(1), table[1].after_blank);
    const auto is_title = [&](const Record& above) {
      return IsTitleOver(above, table, table[0].after_blank);
    };
    if (wider_follows || !std::ranges::all_of(records.first(at), is_title)) continue;
    // Otherwise a delimiter in a cell or two of one column would turn the rest into a title.
    if (!MayBeOneColumn(records, at) || (table.size() > at && !LooksLikeRow(table, false)))
      return at;
  }
  const auto first = std::ranges::find_if(records, [](auto& record) { return record.filled > 0; });
  return first == records.end() || records.size() < 2 || !LooksLikeHeader(*first)
             ? 0
             : first - records.begin();
}

bool HasUnitsRow(Records table) {
  if (table.size() < 3 || table[0].cells.size() < 2) return false;
  const std::vector<std::string>& cells = table[1].cells;
  const std::vector<std::string>& below = table[2].cells;
  bool has_unit = false;
  for (size_t i = 0; i < cells.size(); ++i) {
    if (IsEmpty(cells[i]) || Trim(cells[i]) == "-") continue;
    if (IsPlaceholder(cells[i]) || !IsUnit(cells[i]) || i >= below.size() || !IsValue(below[i]))
      return false;
    has_unit = true;
  }
  return has_unit;
}

bool HasSecondHeader(Records table) {
  if (table.size() < 3) return false;
  const std::vector<std::string>& upper = table[0].cells;
  const std::vector<std::string>& lower = table[1].cells;
  if (IsEmpty(upper[0]) || !IsEmpty(lower[0])) return false;
  bool names_more = false;
  for (size_t i = 1; i < std::min(upper.size(), lower.size()); ++i) {
    if (IsEmpty(lower[i])) continue;
    if (const Sort sort = SortOf(lower[i]); sort != Sort::kWords && sort != Sort::kYear)
      return false;
    names_more = names_more || IsEmpty(upper[i]);
  }
  return names_more;
}

std::string AmbiguityOfHeader(Records records, size_t header, bool by_spark) {
  const Records table = records.subspan(header);
  const std::string line = std::to_string(table[0].line);
  const auto ambiguity = [&](std::string_view why, std::string_view otherwise) {
    return Concat("line ", line, ": ", why, "; if it is the header, give ",
                  TheSetting("header_row", line), ", and otherwise ", otherwise);
  };
  if (LooksLikeRow(table, by_spark)) {
    return ambiguity(by_spark ? "Spark writes no header by default, and this line may be a row"
                              : "this line looks like a row and not like a header",
                     "header_row: 0, which names the columns _c0, _c1 and so on");
  }
  if (MayBeOneColumn(records, header)) {
    return ambiguity("this line may be a header under a title, or a cell of a file with one column",
                     "a delimiter that the file lacks");
  }
  if (header > 0 && !table[0].after_blank && !records[0].cells[0].starts_with('#') &&
      records[header - 1].filled > 0 && !NamesValues(table)) {
    return ambiguity("this line may be a header under a title, or a row", "the header's line");
  }
  const bool is_set_apart = table[0].cells.size() == 1 && table.size() > 2 &&
                            Trim(table[0].cells[0]).find(' ') != Text::npos &&
                            table[1].after_blank && !IsValue(table[1].cells[0]);
  int64_t unnamed = 0;
  for (size_t i = 0; i < table[0].cells.size(); ++i) {
    const auto fills = [i](const Record& row) {
      return i < row.cells.size() && !IsEmpty(row.cells[i]);
    };
    unnamed += !fills(table[0]) && std::ranges::any_of(table, fills) ? 1 : 0;
  }
  // One is usual: pandas gives its index no name.
  if (is_set_apart || unnamed > 1)
    return ambiguity("this line may be a title", "the header's line");
  return {};
}

}  // namespace parshall::csv
