#include "parshall/source/text/csv/layout.h"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <tuple>

#include "parshall/base/error.h"
#include "parshall/base/strings.h"
#include "parshall/source/files/format.h"
#include "parshall/source/text/csv/header.h"

namespace parshall {
namespace {

using csv::IsEmpty;
using csv::IsValue;
using csv::Record;
using csv::Records;
using csv::UsualWidth;

constexpr size_t kNowhere = std::string_view::npos;

/// A dialect, with what it makes of the start of the file.
struct Reading {
  CsvDialect dialect;
  std::vector<Record> records;
  size_t header = 0;
  csv::Quoting quoting = csv::Quoting::kQuoted;

  Records table() const { return Records(records).subspan(header); }
  Records rows() const { return table().subspan(std::min<size_t>(1, table().size())); }

  /// How well the reading fits the text; higher is better.
  auto Fit() const {
    const size_t width = records.empty() ? 0 : records[header].cells.size();
    const size_t usual = UsualWidth(rows());
    const bool close = usual + 1 >= width && usual <= width + 1 && usual > 1;
    double even = 0;
    double values = 0;
    for (const Record& row : rows()) {
      const size_t cells = row.cells.size();
      even += !row.malformed && (cells == width || row.filled == 0) ? 1 : 0;
      even += close && !row.malformed && cells == usual && cells != width &&
                      row.filled <= std::min(width, usual)
                  ? 1
                  : 0;
    }
    for (const Record& row : rows().first(std::min<size_t>(rows().size(), 50))) {
      values += static_cast<double>(std::ranges::count_if(row.cells, IsValue)) /
                static_cast<double>(row.cells.size());
    }
    const auto count = static_cast<double>(rows().size());
    const bool splits = width > 1 && !records[header].malformed;
    return std::tuple(splits, count == 0 ? 1 : even / count, -static_cast<int64_t>(header), values,
                      width);
  }
};

Reading ReadAs(const CsvDialect& dialect, std::string_view text, int64_t from_line, bool titles) {
  Reading reading{.dialect = dialect, .records = csv::Sample(text, dialect, from_line)};
  if (titles) reading.header = csv::FindHeader(reading.records);
  return reading;
}

/// Spark names a file part-00000-<uuid>-c000.csv.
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
    return row.cells.size() == 2 && IsValue(row.cells[0]) && !row.cells[1].empty() &&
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
      csv::Quoting quoting = csv::Quoting::kQuoted;
      if (options.text.quote != 0) {
        dialect.quote = options.text.quote;
      } else if (!options.strict && !spark && (delimiter == '\t' || delimiter == '|')) {
        quoting = csv::QuotingOf(text, dialect);
        if (quoting == csv::Quoting::kUnquoted) dialect.quote = TextOptions::kNoQuote;
      }
      Reading reading = ReadAs(dialect, text, from_line, titles);
      dialect.padded = !options.strict && !spark && delimiter != ' ' && IsPadded(reading);
      if (dialect.padded) reading = ReadAs(dialect, text, from_line, titles);
      reading.quoting = quoting;
      const bool rival =
          best && (std::get<0>(reading.Fit()) || delimiter == best->dialect.delimiter);
      if (!best || (rival && reading.Fit() > best->Fit())) best = std::move(reading);
    }
  }
  if (delimiters.size() > 1 && IsColumnOfDecimalCommas(*best)) {
    return ReadAs({.delimiter = ';', .newline = newline, .quote = best->dialect.quote}, text,
                  from_line, false);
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

bool HasEmptyEnd(std::string_view end, const CsvLayout& layout) {
  const size_t empty = StartOfEmptyEnd(end, layout.dialect);
  return layout.row_width == 1 ? empty < end.size()
                               : end.find(layout.dialect.delimiter, empty) != kNowhere;
}

/// Whether the empty rows at a file's end may be rows of nulls as a program writes them, and not
/// what a spreadsheet leaves over.
bool MayEndInNulls(std::string_view end, const Reading& reading, const TextBlocks& blocks) {
  const CsvDialect& dialect = reading.dialect;
  if (blocks.has_mark() || reading.header > 0 || end.find('\r') != kNowhere ||
      dialect.delimiter == ';' || dialect.newline != '\n') {
    return false;
  }
  const size_t width = reading.table()[0].cells.size();
  // Many a typed list ends in a blank line, so that is a null only if blank lines above are.
  if (width == 1 && std::ranges::none_of(reading.rows(), &Record::after_blank)) return false;
  const std::string row = std::string(width - 1, dialect.delimiter) + '\n';
  constexpr int kMostRows = 100;
  end.remove_prefix(StartOfEmptyEnd(end, dialect));
  for (int rows = 0; rows < kMostRows && end.starts_with(row); ++rows)
    end.remove_prefix(row.size());
  return end.empty();
}

/// Where the last of some records begin, not counting those that are empty.
size_t StartOfLast(int64_t count, std::string_view records, const CsvDialect& dialect) {
  std::vector<size_t> starts;
  for (CsvRecords record(records, 1, dialect); record.Next();) {
    if (record.is_cut()) return records.size();  // The reader reports it.
    if (!std::ranges::all_of(record.cells(), IsEmpty)) starts.push_back(record.start());
  }
  return std::ssize(starts) < count ? 0 : starts[starts.size() - count];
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
  const auto without_empty_end = [&](size_t end) {
    return drops_empty_end ? StartOfEmptyEnd(text.substr(0, end), dialect) : end;
  };
  size_t end = text.size();
  if (!last) {
    // The last rows wait for the next block, which shows whether they are the file's last.
    // Those before a record that is too long do not, so that the error names its line.
    const size_t waiting = text.size() > 64 << 20 ? 0 : 1 << 14;
    end = without_empty_end(end);
    end = dialect.FindEnd(text.substr(0, end - std::min(end, waiting)));
  }
  if (footer_rows > 0) end = StartOfLast(footer_rows, text.substr(0, end), dialect);
  return without_empty_end(end);
}

bool CsvLayout::HasOnlySpareCells(const CsvRecords& row) const {
  const auto cells = row.cells();
  return (cells.size() == header_width || cells.size() == row_width) &&
         std::ranges::all_of(cells.first(first), IsEmpty) &&
         std::ranges::all_of(cells.subspan(first + count), IsEmpty);
}

std::string CsvLayout::WhyRagged(const CsvRecords& row) const {
  if (row.problem() != nullptr) {
    if (dialect.delimiter == ',' || dialect.delimiter == ';') return row.problem();
    return Concat(row.problem(), "; if no cell is quoted, give ", TheSetting("quote", "none"));
  }
  if (RepeatsHeader(row)) return "this line repeats the header";
  if (row.cells().size() == header_width) return "this line has a value in a column with no name";
  return Concat(
      "this line has ", Counted(std::ssize(row.cells()), "cell"), ", but ",
      header_line == 0 ? "the first" : "the header on line " + std::to_string(header_line), " has ",
      std::to_string(header_width),
      quoting == csv::Quoting::kUnquoted ? "; if cells are quoted, give the source setting quote"
                                         : "");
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
  const bool has_units =
      header_row != 0 && !options.strict && !spark && csv::HasUnitsRow(reading.table());
  if (header_row < 0 && !options.strict) {
    if (!spark && !has_units && csv::HasSecondHeader(reading.table())) {
      const int64_t second = reading.table()[1].line;
      blocks.Fail(second,
                  Concat("this line may be more of the header; if it is, give ",
                         TheSetting("header_row", std::to_string(second)),
                         ", and if it is a row, header_row: ", std::to_string(header.line)));
    }
    table.header_ambiguity = csv::AmbiguityOfHeader(reading.records, reading.header, spark);
  }
  if (reading.header > 0) {
    table.notes.push_back(Concat("line ", std::to_string(header.line),
                                 " is taken as the header, and what is above it as a title"));
  }
  if (has_units) {
    layout.units_line = reading.table()[1].line;
    table.notes.push_back(Concat("line ", std::to_string(layout.units_line),
                                 " is taken to give the columns' units, and is no row"));
  }
  layout.quoting = reading.quoting;
  if (layout.quoting == csv::Quoting::kUnquoted)
    table.notes.emplace_back("no cell is taken to be quoted, so quotes are part of the text");
  layout.footer_rows = options.text.footer_rows;
  layout.may_be_untidy = !options.strict && !spark;
  if (layout.may_be_untidy && header_row != 0 && layout.count > 1) layout.header = header.cells;
  layout.drops_empty_end = layout.footer_rows == TextOptions::kGuessedRow ? layout.may_be_untidy
                                                                          : layout.footer_rows != 0;
  const std::string end = layout.drops_empty_end ? blocks.PeekAtEnd() : "";
  if (layout.footer_rows == TextOptions::kGuessedRow && HasEmptyEnd(end, layout)) {
    if (MayEndInNulls(end, reading, blocks)) {
      throw Error(
          ErrorKind::kData,
          Concat(file.path, ": the empty rows at the end may be rows of nulls; if so, give ",
                 TheSetting("footer_rows", "0"), ", and otherwise footer_rows: empty"));
    }
    table.notes.emplace_back("the empty rows at the end are left out");
  }
  return table;
}

}  // namespace parshall
