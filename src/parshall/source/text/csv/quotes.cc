#include "parshall/source/text/csv/quotes.h"

#include <string>
#include <vector>

#include "parshall/base/strings.h"
#include "parshall/source/read_options.h"
#include "parshall/source/text/csv/sample.h"

namespace parshall::csv {
namespace {

/// What one reading makes of a text.
struct QuoteSigns {
  int64_t uneven = 0;
  int64_t malformed = 0;
  /// The quoted cells that hold a delimiter or a line end, and those that hold a doubled quote.
  int64_t spanning = 0;
  int64_t doubled = 0;
  /// The other cells that hold a quote.
  int64_t bare = 0;
  bool quotes_header = false;
};

QuoteSigns SignsIn(std::string_view text, const CsvDialect& dialect, size_t width) {
  const std::string breaks = {dialect.delimiter, dialect.newline};
  QuoteSigns signs;
  bool is_header = true;
  for (CsvRecords record(text, 1, dialect); record.Next();) {
    if (record.is_blank()) continue;
    const bool is_even = record.cells().size() == width;
    if (record.problem() != nullptr) {
      ++signs.malformed;
      continue;
    }
    signs.uneven += is_even ? 0 : 1;
    if (record.written().find(dialect.quote) != std::string_view::npos) {
      for (const std::string_view cell : record.cells()) {
        const bool quoted = record.IsQuoted(cell);
        if (cell.find(dialect.quote) != std::string_view::npos)
          ++(quoted ? signs.doubled : signs.bare);
        signs.spanning += cell.find_first_of(breaks) != std::string_view::npos ? 1 : 0;
        signs.quotes_header = signs.quotes_header || (is_header && is_even && quoted);
      }
    }
    is_header = is_header && !is_even;
  }
  return signs;
}

}  // namespace

Quoting QuotingOf(std::string_view text, CsvDialect dialect) {
  if (text.find(dialect.quote) == std::string_view::npos) return Quoting::kUndecided;
  CsvDialect plain = dialect;
  plain.quote = TextOptions::kNoQuote;
  // Delimiters in quotes may widen most lines alike, but not the header with them.
  const std::vector<Record> lines = Sample(text, plain, 1);
  const size_t usual = UsualWidth(Sample(text, dialect, 1));
  const size_t width = !lines.empty() && lines[0].cells.size() == usual ? usual : UsualWidth(lines);
  const QuoteSigns quoted = SignsIn(text, dialect, width);
  const int64_t faults = quoted.uneven + quoted.malformed;
  const int64_t uneven = SignsIn(text, plain, width).uneven;
  if (width < 2 || uneven > faults) return Quoting::kQuoted;
  // Lines that are each a whole row are not one cell by chance.
  if (uneven < faults || quoted.spanning > 0) {
    const bool is_damaged = quoted.quotes_header || quoted.doubled > quoted.malformed + quoted.bare;
    return is_damaged ? Quoting::kQuoted : Quoting::kUnquoted;
  }
  return quoted.quotes_header || quoted.doubled > quoted.bare ? Quoting::kQuoted
                                                              : Quoting::kUndecided;
}

bool MayBeSeveralRows(const CsvRecords& record, const CsvDialect& dialect, size_t width) {
  CsvDialect plain = dialect;
  plain.quote = TextOptions::kNoQuote;
  return width > 1 && record.spans_lines() && SignsIn(record.written(), plain, width).uneven == 0;
}

bool NeedsNoQuotes(std::string_view cell, const CsvDialect& dialect) {
  const std::string marks = {dialect.delimiter, dialect.quote, '\n', '\r', '\\', ',', ';', '#'};
  return !cell.empty() && Trim(cell) == cell && cell.find_first_of(marks) == std::string_view::npos;
}

}  // namespace parshall::csv
