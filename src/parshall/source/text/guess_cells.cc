#include "parshall/source/text/guess_cells.h"

#include <algorithm>
#include <array>

#include "parshall/base/strings.h"
#include "parshall/expr/cells/number_marks.h"
#include "parshall/expr/cells/text_shapes.h"
#include "parshall/source/text/workbook.h"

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
  /// Fractions that a sheet holds as numbers.
  int64_t stored = 0;
  /// The numbers, and the other cells, that have nothing but digits and commas.
  int64_t like_lists = 0;
  int64_t lists = 0;

  int64_t integers() const { return short_integers + long_integers; }
  bool are_numbers() const {
    return 2 * (integers() + points + commas + lone_commas + lone_points + spaced + stored) > votes;
  }
  /// Between semicolons, a comma is so usual in numbers that only a sure list makes it ambiguous.
  bool MayBeLists(char delimiter) const {
    const bool all = like_lists == points + commas + lone_commas + lone_points + spaced;
    return like_lists > 0 && all && (lists > 0 || (delimiter != ';' && delimiter != '\n'));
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
    if (MayBeList(cell)) ++(by_point || by_comma ? like_lists : lists);
    if (by_point && by_comma) {
      // With plain spaces it is as likely a telephone number.
      const bool plain_space = Trim(cell).find(' ') != std::string_view::npos;
      (has_comma ? lone_commas : (dots > 0 ? lone_points : spaced)) += plain_space ? 0 : 1;
    } else if (by_point) {
      ++points;
      grouped += shape == CellShape::kFraction ? 0 : 1;
    } else if (by_comma && (has_comma || (delimiter != ',' && dots == 2))) {
      ++commas;  // With three points it is as likely an IP address.
    }
  }
};

/// What a file's columns of numbers say together; 0 if nothing, or if they disagree.
char DecimalOf(const std::vector<Marks>& columns, char delimiter) {
  bool points = false;
  bool commas = false;
  for (const Marks& column : columns) {
    // Between commas they only make another column's points ambiguous, and settle nothing.
    if (column.MayBeLists(delimiter) && delimiter != ',') continue;
    points = points || (column.are_numbers() && column.points > column.commas);
    commas = commas || (column.are_numbers() && column.commas > column.points);
  }
  // Between semicolons, 1.1 is as often an item's number or a time beside amounts such as 1.200.
  return points == commas || (points && delimiter == ';') ? '\0' : (points ? '.' : ',');
}

/// 0 if nothing in the file shows it.
char DecimalOf(const Marks& column, char of_file, char delimiter) {
  if (delimiter == ',') {
    // Between commas, an odd one among whole numbers is more likely a mistake.
    const bool usual = column.commas + column.lone_commas >= column.integers();
    if (column.commas > column.points) return usual ? ',' : '.';
    return column.points == 0 && of_file == ',' ? '\0' : '.';
  }
  const auto [fewer, more] = std::minmax(column.points, column.commas);
  if (more == 0) return of_file;
  if (fewer * 10 > more) return 0;
  return column.points > column.commas ? '.' : ',';
}

void GuessNumbers(const Marks& column, char of_file, char delimiter, Spelling* spelling) {
  if (column.votes > 0 && !column.are_numbers()) return;
  spelling->decimal = DecimalOf(column, of_file, delimiter);
  spelling->delimiter = delimiter;
  spelling->may_be_lists = column.MayBeLists(delimiter);
  const int64_t ambiguous = column.lone_commas + column.lone_points;
  if (spelling->decimal == ',') {
    spelling->numbers = NumberStyle::kComma;
    spelling->guessed = column.commas + ambiguous + column.spaced > 0;
  } else if (spelling->decimal == 0 && (column.spaced == 0 || ambiguous + column.commas > 0)) {
    // A sheet's own numbers have points, which must not make its later rows ambiguous.
    if (delimiter != kSheetDelimiter || ambiguous + column.commas > 0)
      spelling->marks = OpenMarks::kEither;
    spelling->guessed = ambiguous > 0;
  } else if (column.grouped + column.lone_commas + column.spaced > column.long_integers) {
    spelling->numbers = NumberStyle::kGrouped;
    spelling->guessed = true;
    if (spelling->decimal == 0) spelling->marks = OpenMarks::kEither;
  } else if (column.long_integers == 0) {
    spelling->marks = OpenMarks::kThousands;
  }
}

/// A sheet's numbers count as such, but say nothing about the marks in its text.
Marks MarksOfSheet(const Marks& all, const CellSample& stored_as_text) {
  Marks text;
  std::string room;
  for (const std::string& cell : stored_as_text) text.Add(cell, kSheetDelimiter, &room);
  text.stored = all.points + all.lone_points - text.points - text.lone_points;
  text.short_integers = all.short_integers;
  text.long_integers = all.long_integers;
  text.votes = all.votes;
  return text;
}

int64_t CountDates(std::span<const std::string> cells, const std::string& pattern) {
  const DatePattern dates = DatePattern::Lenient(pattern);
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
    const DatePattern first = DatePattern::Lenient(pattern);
    const DatePattern second = DatePattern::Lenient(two_ways ? MonthFirst(pattern) : pattern);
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
    if (two_ways && more == 0 && pattern[1] != '.') spelling->ambiguity = DateAmbiguity::kOrder;
    if (fewer * 10 > more) spelling->ambiguity = DateAmbiguity::kBothOrders;
    if (pattern == "d/M/yy") spelling->ambiguity = DateAmbiguity::kCentury;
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

/// Counts the cells as they will be read.
void CountCells(const CellSample& cells, const Spelling& spelling, Guess* column) {
  const Respeller respeller(spelling, {});
  column->ForgetCells();
  std::string room;
  std::string plain;
  for (const std::string& cell : cells) {
    const Text respelled = respeller.Respell(cell, &room).value_or("");
    const Marked marked = ReadMarks(respelled, spelling.marks, &plain);
    if (marked == Marked::kBothWays) {
      column->cells.Add(CellShape::kFraction);
    } else {
      column->AddCell(marked == Marked::kOneWay ? plain : respelled);
    }
  }
}

}  // namespace

std::string MonthFirst(std::string day_first) {
  std::swap(day_first[0], day_first[2]);
  return day_first;
}

void GuessCells(std::vector<CellSample> columns, char delimiter, const ReadOptions& options,
                FileContents* contents, std::span<const CellSample> stored_as_text) {
  const Respeller nulls({}, options.cells.null_values);
  std::vector<Marks> marks(columns.size());
  std::string room;
  for (size_t i = 0; i < columns.size(); ++i) {
    std::erase_if(columns[i], [&](const std::string& cell) { return !nulls.Respell(cell, &room); });
    for (const std::string& cell : columns[i]) marks[i].Add(cell, delimiter, &room);
    if (!stored_as_text.empty()) marks[i] = MarksOfSheet(marks[i], stored_as_text[i]);
  }
  const char of_file = DecimalOf(marks, delimiter);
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
      spelling.numbers = options.cells.decimal == ',' ? NumberStyle::kComma : NumberStyle::kGrouped;
      CountCells(columns[i], spelling, &column);
      const Type likeliest = column.cells.Likeliest();
      if (declared == nullptr && !likeliest.is_number() && !likeliest.is(Kind::kNull))
        spelling = {};
    } else if (may_be_numbers && !options.strict && delimiter != 0) {
      GuessNumbers(marks[i], of_file, delimiter, &spelling);
    }
    // Whichever order it turns out to be, these are dates then.
    Spelling settled = spelling;
    if (settled.ambiguity == DateAmbiguity::kOrder) settled.ambiguity = DateAmbiguity::kNone;
    CountCells(columns[i], settled, &column);
    // Like JSON's strings, fractions that a sheet holds as text are keys as they are written.
    if (!stored_as_text.empty() && !spelling.changes_cells() && marks[i].stored == 0)
      column.codes += marks[i].points;
  }
}

}  // namespace parshall
