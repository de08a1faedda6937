#include "parshall/source/guess_cells.h"

#include <algorithm>
#include <array>

#include "parshall/base/strings.h"
#include "parshall/source/workbook.h"

namespace parshall {
namespace {

/// A column's cells, counted by what they say about the decimal mark.
struct Marks {
  int64_t votes = 0;
  /// 853, and 1425 apart.
  int64_t short_integers = 0;
  int64_t long_integers = 0;
  /// 1.5 and 1,234.5, of which the second is grouped.
  int64_t points = 0;
  int64_t grouped = 0;
  /// 1,5 and 1.234,5.
  int64_t commas = 0;
  /// These read both ways: 1,234, 1.234 and, with a no-break space, 1 234.
  int64_t lone_commas = 0;
  int64_t lone_points = 0;
  int64_t spaced = 0;

  int64_t integers() const { return short_integers + long_integers; }
  bool are_numbers() const {
    return 2 * (integers() + points + commas + lone_commas + lone_points + spaced) > votes;
  }

  void Add(std::string_view cell, char delimiter, std::string* room) {
    const CellShape shape = ShapeOf(cell);
    if (shape == CellShape::kPlaceholder) return;
    ++votes;
    if (shape < CellShape::kFraction ||
        (Trim(cell).find_first_not_of("+-0123456789") == std::string_view::npos &&
         shape == CellShape::kFraction)) {
      ++(std::ranges::count_if(cell, IsDigit) > 3 ? long_integers : short_integers);
      return;
    }
    const bool by_point = shape == CellShape::kFraction || ToPlainNumber(cell, '.', room);
    const bool by_comma = ToPlainNumber(cell, ',', room);
    const int64_t dots = std::ranges::count(cell, '.');
    const bool has_comma = cell.find(',') != std::string_view::npos;
    if (by_point && by_comma) {
      // With plain spaces it is as likely a telephone number.
      const bool plain_space = Trim(cell).find(' ') != std::string_view::npos;
      (has_comma ? lone_commas : (dots > 0 ? lone_points : spaced)) += plain_space ? 0 : 1;
    } else if (by_point) {
      ++points;
      grouped += shape == CellShape::kFraction ? 0 : 1;
    } else if (by_comma && (has_comma || (delimiter == ';' && dots == 2))) {
      ++commas;  // With three points it is as likely an IP address.
    }
  }
};

/// What a file's columns of numbers say together; 0 if nothing, or if they disagree.
char DecimalOf(const std::vector<Marks>& columns) {
  bool points = false;
  bool commas = false;
  for (const Marks& column : columns) {
    points = points || (column.are_numbers() && column.points > column.commas);
    commas = commas || (column.are_numbers() && column.commas > column.points);
  }
  return points == commas ? '\0' : (points ? '.' : ',');
}

/// Empty if the cells read both ways, and nothing else in the file settles it.
std::optional<char> DecimalOf(const Marks& column, char of_file, char delimiter) {
  const int64_t with_comma = column.commas + column.lone_commas;
  if (column.commas > column.points) {
    // Between commas, an odd one among whole numbers is more likely a mistake.
    return delimiter != ',' || with_comma >= column.integers() ? ',' : '.';
  }
  if (column.points > 0) return '.';
  if (of_file != 0 && (delimiter != ',' || of_file == '.')) return of_file;
  if (column.lone_commas > 0 && column.lone_points == 0) {
    if (delimiter == ';' || delimiter == ',') return delimiter == ';' ? ',' : '.';
    return std::nullopt;
  }
  // Among so many fractions, some would have fewer than three digits.
  const bool thousands =
      column.lone_points >= 20 && column.short_integers >= 5 && column.long_integers == 0;
  return delimiter == ';' && thousands ? ',' : '.';
}

void GuessNumbers(const Marks& column, char of_file, char delimiter, const std::string& name,
                  Spelling* spelling, std::vector<std::string>* notes) {
  if (column.votes > 0 && !column.are_numbers()) return;
  const std::optional<char> decimal = DecimalOf(column, of_file, delimiter);
  if (!decimal) {
    notes->push_back(Concat("the commas in ", Quoted(name), " may mark fractions or thousands, so ",
                            "it is text; say which with decimal in the suite's source"));
  } else if (*decimal == ',') {
    // A sheet's real numbers have points, whatever its text has.
    spelling->numbers =
        delimiter == kSheetDelimiter ? NumberStyle::kClearComma : NumberStyle::kComma;
    spelling->guessed = column.commas + column.lone_commas + column.lone_points + column.spaced > 0;
  } else if (column.grouped + column.lone_commas + column.spaced > column.long_integers) {
    spelling->numbers = NumberStyle::kGrouped;
    spelling->guessed = true;
  } else if (delimiter != ',' && delimiter != kSheetDelimiter && of_file == 0 &&
             column.points == 0) {
    if (column.lone_points > 0 && (delimiter == ';' || column.short_integers > 0)) {
      notes->push_back(
          Concat("the points in ", Quoted(name), " are taken to mark fractions and ",
                 "not thousands; if that is wrong, say decimal: ',' in the suite's source"));
    }
  }
}

int64_t CountDates(std::span<const std::string> cells, const std::string& pattern) {
  const DatePattern dates(pattern);
  std::string room;
  return std::ranges::count_if(cells,
                               [&](const std::string& cell) { return dates.ToIso(cell, &room); });
}

void GuessDates(const CellSample& cells, int64_t votes, Spelling* spelling) {
  // Those that start with d/M and its like may also have the month first.
  constexpr std::array kPatterns = {"d/M/yyyy",   "d.M.yyyy",   "d-M-yyyy",   "yyyy/M/d",
                                    "yyyy.M.d",   "d MMM yyyy", "d-MMM-yyyy", "MMM d, yyyy",
                                    "MMM d yyyy", "d/M/yy"};
  const std::span<const std::string> few(cells.data(), std::min<size_t>(cells.size(), 100));
  for (const std::string pattern : kPatterns) {
    const bool two_ways = pattern[0] == 'd' && pattern[3] != 'M';
    if (CountDates(few, pattern) == 0 && (!two_ways || CountDates(few, MonthFirst(pattern)) == 0))
      continue;
    const DatePattern first(pattern);
    const DatePattern second(two_ways ? MonthFirst(pattern) : pattern);
    // By which of the two read a cell.
    std::array<int64_t, 4> fits{};
    std::string room;
    for (const std::string& cell : cells) {
      ++fits[(first.ToIso(cell, &room) ? 1 : 0) + (second.ToIso(cell, &room) ? 2 : 0)];
    }
    if (2 * (std::ssize(cells) - fits[0]) < votes) continue;
    const auto [fewer, more] = std::minmax(fits[1], fits[2]);
    *spelling = {.date_pattern = fits[2] > fits[1] ? MonthFirst(pattern) : pattern,
                 .guessed = true};
    // Nobody puts the month first between points.
    if (two_ways && more == 0 && pattern[1] != '.') spelling->doubt = DateDoubt::kOrder;
    if (fewer * 10 > more) spelling->doubt = DateDoubt::kBothOrders;
    if (pattern == "d/M/yy") spelling->doubt = DateDoubt::kCentury;
    return;
  }
}

/// The format that the suite gives for a column, if it gives one.
std::string DeclaredDates(const std::string& name, const CellSample& cells, const Marks& marks,
                          const CellOptions& options) {
  const DeclaredType* type = EntryFor(options.types, name);
  if (type != nullptr && type->kind == Kind::kString) return {};
  if (const std::string* own = EntryFor(options.date_formats, name)) return *own;
  if (options.date_format.empty()) return {};
  if (type != nullptr) return Type(type->kind).is_datetime() ? options.date_format : "";
  // Some identifiers happen to read as yyyyMMdd.
  const int64_t enough = marks.are_numbers() ? marks.votes / 2 + 1 : 1;
  const bool fits = marks.votes == 0 || CountDates(cells, options.date_format) >= enough;
  return fits ? options.date_format : "";
}

CellCounts CountCells(const CellSample& cells, const Spelling& spelling) {
  const Respeller respeller(spelling, {});
  CellCounts counts;
  std::string room;
  for (const std::string& cell : cells)
    counts.Add(ShapeOf(respeller.Respell(cell, &room).value_or("")));
  return counts;
}

}  // namespace

std::string MonthFirst(std::string day_first) {
  std::swap(day_first[0], day_first[2]);
  return day_first;
}

void GuessCells(std::vector<CellSample> columns, char delimiter, const ReadOptions& options,
                FileContents* contents) {
  const Respeller nulls({}, options.cells.null_values);
  std::vector<Marks> marks(columns.size());
  std::string room;
  for (size_t i = 0; i < columns.size(); ++i) {
    std::erase_if(columns[i], [&](const std::string& cell) { return !nulls.Respell(cell, &room); });
    for (const std::string& cell : columns[i]) marks[i].Add(cell, delimiter, &room);
  }
  const char of_file = DecimalOf(marks);
  contents->spellings.assign(columns.size(), {});
  for (size_t i = 0; i < columns.size(); ++i) {
    Guess& column = contents->guess.members[i];
    Spelling& spelling = contents->spellings[i];
    const DeclaredType* declared = EntryFor(options.cells.types, column.name);
    const Type type = declared == nullptr ? Kind::kNull : declared->kind;
    const bool open = declared == nullptr && !options.strict;
    spelling.date_pattern = DeclaredDates(column.name, columns[i], marks[i], options.cells);
    if (!spelling.reads_dates() && options.cells.date_format.empty() && !marks[i].are_numbers() &&
        (open || (type.is_datetime() && !options.strict))) {
      GuessDates(columns[i], marks[i].votes, &spelling);
    }
    const bool may_be_numbers =
        spelling.date_pattern.empty() && (declared == nullptr || type.is_number());
    if (may_be_numbers && options.cells.decimal != 0) {
      const NumberStyle comma = delimiter == kSheetDelimiter || delimiter == 0
                                    ? NumberStyle::kClearComma
                                    : NumberStyle::kComma;
      spelling.numbers = options.cells.decimal == ',' ? comma : NumberStyle::kGrouped;
      const Type likeliest = CountCells(columns[i], spelling).Likeliest();
      if (declared == nullptr && !likeliest.is_number() && !likeliest.is(Kind::kNull))
        spelling = {};
    } else if (may_be_numbers && !options.strict && delimiter != 0) {
      GuessNumbers(marks[i], of_file, delimiter, column.name, &spelling, &contents->notes);
    }
    // Whichever order it turns out to be, these are dates then.
    Spelling settled = spelling;
    if (settled.doubt == DateDoubt::kOrder) settled.doubt = DateDoubt::kNone;
    column.cells = CountCells(columns[i], settled);
  }
}

}  // namespace parshall
