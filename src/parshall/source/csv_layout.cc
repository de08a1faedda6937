#include "parshall/source/csv_layout.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "parshall/base/strings.h"
#include "parshall/expr/cells.h"
#include "parshall/source/file_format.h"

namespace parshall {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr size_t kSampledRecords = 1000;
constexpr size_t kMostTitles = 50;

struct Record {
  std::vector<std::string> cells;
  int64_t line = 0;
  bool malformed = false;
  bool after_blank = false;
  size_t filled = 0;
};
using Records = std::span<const Record>;

bool IsEmpty(std::string_view cell) { return Trim(cell).empty(); }

/// A number or a date, however it is spelled.
bool IsFigure(std::string_view cell) {
  cell = Trim(cell);
  const bool digits = std::ranges::any_of(cell, IsDigit);
  return digits && (cell.find_first_not_of("0123456789.,-+/: ") == kNowhere ||
                    ShapeOf(cell) < CellShape::kPlaceholder);
}

bool IsYear(std::string_view cell) {
  return cell.size() == 4 && (cell.starts_with("19") || cell.starts_with("20"));
}

/// The first records that are not blank, from a line on.
std::vector<Record> Sample(std::string_view text, const CsvDialect& dialect, int64_t from_line) {
  std::vector<Record> sample;
  bool after_blank = false;
  for (CsvRecords records(text, 1, dialect); sample.size() < kSampledRecords && records.Next();) {
    if (records.line() < from_line) continue;
    if (!records.is_blank()) {
      const auto cells = records.cells();
      sample.push_back({.cells = {cells.begin(), cells.end()},
                        .line = records.line(),
                        .malformed = records.problem() != nullptr && !records.is_cut(),
                        .after_blank = after_blank,
                        .filled = cells.size() - std::ranges::count_if(cells, IsEmpty)});
    }
    after_blank = records.is_blank() || sample.back().filled == 0;
    // The text may end in mid-record, so that only the reader can tell what is cut short.
    if (records.is_cut() && sample.size() > 1) sample.pop_back();
  }
  return sample;
}

/// Of widths that are equally common, the first.
size_t UsualWidth(Records records) {
  std::map<size_t, int> votes;
  for (const Record& record : records) votes[record.cells.size()] += record.filled > 0 ? 1 : 0;
  size_t usual = 0;
  for (const Record& record : records) {
    if (usual == 0 || votes[record.cells.size()] > votes[usual]) usual = record.cells.size();
  }
  return usual;
}

bool LooksLikeHeader(const Record& record) {
  std::set<std::string_view> names;
  size_t years = 0;
  for (const std::string& cell : record.cells) {
    if (IsEmpty(cell)) continue;
    if (IsFigure(cell) && !IsYear(cell)) return false;
    years += IsFigure(cell) ? 1 : 0;
    names.insert(cell);
  }
  return !record.malformed && years < record.filled && (years == 0 || years > 1) &&
         2 * names.size() > record.filled;
}

/// Whether a word of the first record stands over a column of figures.
bool NamesFigures(Records records) {
  const std::vector<std::string>& names = records[0].cells;
  const Records rows = records.subspan(1, std::min<size_t>(records.size() - 1, 20));
  for (size_t i = 0; i < names.size(); ++i) {
    const auto is_figure = [i](const Record& row) {
      return i < row.cells.size() && IsFigure(row.cells[i]);
    };
    if (ShapeOf(names[i]) == CellShape::kText &&
        2 * std::ranges::count_if(rows, is_figure) > std::ssize(rows)) {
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
  if (NamesFigures(table)) return title.cells.size() == width || 2 * title.filled <= width;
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

/// The position of the header, which is the first record unless those above another are titles.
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
    if (!wider_follows && std::ranges::all_of(records.first(at), is_title)) return at;
  }
  const auto first = std::ranges::find_if(records, [](auto& record) { return record.filled > 0; });
  return first == records.end() || records.size() < 2 || !LooksLikeHeader(*first)
             ? 0
             : first - records.begin();
}

/// A dialect, with what it makes of the start of the file.
struct Reading {
  CsvDialect dialect;
  std::vector<Record> records;
  size_t header = 0;

  Records table() const { return Records(records).subspan(header); }
  Records rows() const { return table().subspan(std::min<size_t>(1, table().size())); }

  /// Higher is better.
  auto Fit() const {
    const size_t width = records.empty() ? 0 : records[header].cells.size();
    const size_t usual = UsualWidth(rows());
    const bool close = usual + 1 >= width && usual <= width + 1 && usual > 1;
    double even = 0;
    double figures = 0;
    for (const Record& row : rows()) {
      const size_t cells = row.cells.size();
      even += !row.malformed && (cells == width || row.filled == 0) ? 1 : 0;
      even +=
          close && cells == usual && cells != width && row.filled <= std::min(width, usual) ? 1 : 0;
    }
    for (const Record& row : rows().first(std::min<size_t>(rows().size(), 50))) {
      figures += static_cast<double>(std::ranges::count_if(row.cells, IsFigure)) /
                 static_cast<double>(row.cells.size());
    }
    const auto count = static_cast<double>(rows().size());
    const bool splits = width > 1 && !records[header].malformed;
    return std::tuple(splits, count == 0 ? 1 : even / count, -static_cast<int64_t>(header), figures,
                      width);
  }
};

Reading ReadAs(const CsvDialect& dialect, std::string_view text, int64_t from_line, bool titles) {
  Reading reading{.dialect = dialect, .records = Sample(text, dialect, from_line)};
  if (titles) reading.header = FindHeader(reading.records);
  return reading;
}

/// part-00000-<uuid>-c000.csv
bool IsWrittenBySpark(const InputFile& file) {
  const std::string name = std::filesystem::path(file.path).filename().string();
  return name.starts_with("part-") && name.size() > 52 && name.substr(48, 2) == "c0";
}

/// The delimiter in a first line such as sep=; which is there to tell Excel.
char StatedDelimiter(std::string_view text, char newline) {
  std::string_view line = text.substr(0, text.find(newline));
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line.size() == 5 && EqualsIgnoreCase(line.substr(0, 4), "sep=") ? line[4] : '\0';
}

/// One column, whose numbers a comma would cut in two.
bool IsColumnOfDecimalCommas(const Reading& reading) {
  if (reading.dialect.delimiter != ',' || reading.rows().empty()) return false;
  const auto is_cut = [](const Record& row) {
    return row.cells.size() == 2 && IsFigure(row.cells[0]) && !row.cells[1].empty() &&
           std::ranges::all_of(row.cells[1], IsDigit);
  };
  return reading.table()[0].cells.size() == 1 &&
         2 * std::ranges::count_if(reading.rows(), is_cut) > std::ssize(reading.rows());
}

/// Whether a space follows every delimiter of the header, and nearly every one of the rows.
bool IsPadded(const Reading& reading) {
  int64_t padded = 0;
  int64_t bare = 0;
  for (const Record& record : reading.table()) {
    for (size_t i = 1; i < record.cells.size(); ++i) {
      if (!record.cells[i].empty()) ++(record.cells[i].starts_with(' ') ? padded : bare);
    }
    if (&record == reading.table().data() && (bare > 0 || padded == 0)) return false;
  }
  const int64_t of_header = reading.records.empty() ? 0 : std::ssize(reading.table()[0].cells) - 1;
  return padded - of_header > bare;
}

/// Of dialects that fit equally well, the one that the file's name suggests.
Reading ChooseReading(std::string_view text, std::string_view delimiters, char newline, bool spark,
                      int64_t from_line, const ReadOptions& options) {
  const bool titles = !options.strict && !spark && options.text.header_row < 0;
  const bool may_escape = !options.strict && text.find('\\') != kNowhere;
  std::optional<Reading> best;
  for (const char delimiter : delimiters) {
    if (best && text.find(delimiter) == kNowhere) continue;
    for (const bool backslashes : {spark, !spark}) {
      if (backslashes != spark && !may_escape) continue;
      CsvDialect dialect{.delimiter = delimiter, .newline = newline, .backslashes = backslashes};
      Reading reading = ReadAs(dialect, text, from_line, titles);
      dialect.padded = !options.strict && !spark && delimiter != ' ' && IsPadded(reading);
      if (dialect.padded) reading = ReadAs(dialect, text, from_line, titles);
      const bool rival =
          best && (std::get<0>(reading.Fit()) || delimiter == best->dialect.delimiter);
      if (!best || (rival && reading.Fit() > best->Fit())) best = std::move(reading);
    }
  }
  if (delimiters.size() > 1 && IsColumnOfDecimalCommas(*best)) {
    return ReadAs({.delimiter = ';', .newline = newline}, text, from_line, false);
  }
  return *std::move(best);
}

std::string WithoutPadding(std::string_view name) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  for (size_t before = kNowhere; name.size() != before;) {
    before = name.size();
    name = Trim(name);
    if (name.starts_with(kNoBreakSpace)) name.remove_prefix(kNoBreakSpace.size());
    if (name.ends_with(kNoBreakSpace)) name.remove_suffix(kNoBreakSpace.size());
  }
  return std::string(name);
}

/// Leaves out the columns at either side that have neither a name nor a value.
void FindColumns(const Reading& reading, CsvLayout* layout) {
  const auto is_spare = [&](size_t i) {
    return std::ranges::all_of(reading.table(), [&](const Record& record) {
      const size_t width = record.cells.size();
      const bool even = width == layout->header_width || width == layout->row_width;
      return !even || i >= width || IsEmpty(record.cells[i]);
    });
  };
  const size_t usual = UsualWidth(reading.rows());
  if (usual == layout->header_width + 1 || (usual > 0 && usual + 1 == layout->header_width)) {
    layout->row_width = usual;
    if (!is_spare(std::min(usual, layout->header_width))) layout->row_width = layout->header_width;
  }
  while (layout->count > 1 && is_spare(layout->count - 1)) --layout->count;
  for (; layout->count > 1 && !reading.rows().empty() && is_spare(layout->first); ++layout->first) {
    --layout->count;
  }
}

/// Where the empty rows at the end of some records begin.
size_t StartOfEmptyEnd(std::string_view records, const CsvDialect& dialect) {
  const std::string nothing = {dialect.delimiter, dialect.newline, '\r', ' '};
  const size_t last = records.find_last_not_of(nothing);
  if (last == kNowhere) return 0;
  return std::min(records.find(dialect.newline, last), records.size() - 1) + 1;
}

void LookAtEnd(std::string_view end, CsvTable* table) {
  CsvLayout& layout = table->layout;
  const size_t empty = StartOfEmptyEnd(end, layout.dialect);
  layout.drops_empty_end = layout.row_width == 1
                               ? empty < end.size()
                               : end.find(layout.dialect.delimiter, empty) != kNowhere;
  if (layout.drops_empty_end) table->notes.emplace_back("the empty rows at the end are left out");
  if (empty < 2) return;
  const size_t above = end.rfind(layout.dialect.newline, empty - 2);
  CsvRecords last(end.substr(above + 1), 1, layout.dialect);
  if (above == kNowhere || !last.Next() || last.cells().size() <= layout.first + 1) return;
  const std::string label = Lower(Trim(last.cells()[layout.first]));
  for (const char* word : {"total", "totals", "grand total", "sum", "summe", "gesamt", "totaal"}) {
    if (label == word || label == Concat(word, ":")) {
      table->notes.emplace_back("the last row looks like a row of totals, but counts as data");
    }
  }
}

void NoteHeader(const Reading& reading, CsvTable* table) {
  const std::string line = std::to_string(table->layout.header_line);
  const std::string taken = Concat("line ", line, " is taken as the header");
  if (reading.header > 0) {
    table->notes.push_back(taken + ", and what is above it as a title");
  } else if (std::ranges::any_of(table->names, [](const std::string& name) {
               return ShapeOf(name) < CellShape::kPlaceholder;
             })) {
    table->notes.push_back(taken + ", though it looks like data; header_row: 0 says there is none");
  }
  // One is usual: pandas gives its index no name.
  if (const int64_t unnamed = std::ranges::count(table->names, ""); unnamed > 1) {
    table->notes.push_back(
        Concat(taken, ", though ", Counted(unnamed, "column"), " have no name; is it a title?"));
  }
}

void Tidy(const Reading& reading, CsvTable* table) {
  CsvLayout& layout = table->layout;
  FindColumns(reading, &layout);
  if (layout.count != layout.header_width || layout.count != layout.row_width) {
    table->notes.emplace_back("empty columns without a name are left out");
  }
  std::vector<std::string> names;
  bool trimmed = false;
  for (const std::string& name : std::span(table->names).subspan(layout.first, layout.count)) {
    trimmed = names.emplace_back(WithoutPadding(name)) != name || trimmed;
  }
  table->names = std::move(names);
  if (trimmed) table->notes.emplace_back("the spaces around column names are left out");
  if (layout.dialect.padded) table->notes.emplace_back("the spaces after delimiters are left out");
}

}  // namespace

size_t CsvLayout::FindEnd(std::string_view text, bool last) const {
  const size_t end = last ? text.size() : dialect.FindEnd(text);
  // Empty rows wait for the next block, which shows whether they are the end.
  return drops_empty_end ? StartOfEmptyEnd(text.substr(0, end), dialect) : end;
}

bool CsvLayout::HasOnlySpareCells(const CsvRecords& row) const {
  const auto cells = row.cells();
  return (cells.size() == header_width || cells.size() == row_width) &&
         std::ranges::all_of(cells.first(first), IsEmpty) &&
         std::ranges::all_of(cells.subspan(first + count), IsEmpty);
}

std::string CsvLayout::WhyRagged(const CsvRecords& row) const {
  if (row.problem() != nullptr) return row.problem();
  if (row.cells().size() == header_width) return "this line has a value in a column with no name";
  return Concat(
      "this line has ", Counted(std::ssize(row.cells()), "cell"), ", but ",
      header_line == 0 ? "the first" : "the header on line " + std::to_string(header_line), " has ",
      std::to_string(header_width));
}

CsvTable FindCsvTable(const InputFile& file, const TextBlocks& blocks, const ReadOptions& options) {
  std::string_view text = blocks.Peek();
  constexpr size_t kMayGoOn = 1 << 18;
  const size_t last_break = text.rfind(blocks.newline());
  if (last_break == kNowhere && !blocks.is_short()) {
    blocks.Fail(1, "the first line is over 1 MB long, which is too long for a header");
  }
  if (text.size() > kMayGoOn && last_break != kNowhere) text = text.substr(0, last_break + 1);

  const char stated = StatedDelimiter(text, blocks.newline());
  const bool tabs = ExtensionOf(file) == ".tsv" || ExtensionOf(file) == ".tab";
  std::string delimiters = tabs ? "\t;,|" : ",;\t|";
  if (options.strict) delimiters.resize(1);
  if (stated != 0) delimiters = {stated};
  if (options.text.delimiter != 0) delimiters = {options.text.delimiter};
  const int64_t header_row = options.text.header_row;
  const int64_t from_line = std::max<int64_t>(header_row, stated != 0 ? 2 : 1);
  const bool spark = IsWrittenBySpark(file);
  // A tab is seldom part of a cell, so the name is believed if the first line has one.
  if (tabs && text.substr(0, text.find(blocks.newline())).find('\t') != kNowhere)
    delimiters.resize(1);
  const Reading reading =
      ChooseReading(text, delimiters, blocks.newline(), spark, from_line, options);
  if (header_row > 0 && (reading.records.empty() || reading.records[0].line != from_line)) {
    blocks.Fail(header_row, "header_row names this line, but no record starts on it");
  }
  if (reading.records.empty()) blocks.Fail(1, "the file is empty: it has no header");

  const Record& header = reading.table()[0];
  CsvTable table{.names = header.cells};
  CsvLayout& layout = table.layout;
  layout.dialect = reading.dialect;
  layout.header_line = header_row == 0 ? from_line - 1 : header.line;
  layout.header_width = layout.row_width = layout.count = header.cells.size();
  if (layout.dialect.delimiter != delimiters[0]) {
    const char delimiter = layout.dialect.delimiter;
    table.notes.push_back(Concat("the delimiter is taken to be ",
                                 delimiter == '\t' ? "a tab" : Quoted({&delimiter, 1})));
  }
  if (header_row == 0) {
    for (size_t i = 0; i < layout.count; ++i) table.names[i] = "_c" + std::to_string(i);
  } else if (!options.strict && !spark) {
    Tidy(reading, &table);
  }
  if (header_row < 0 && !options.strict) NoteHeader(reading, &table);
  if (!options.strict && !spark) LookAtEnd(blocks.PeekAtEnd(), &table);
  return table;
}

}  // namespace parshall
