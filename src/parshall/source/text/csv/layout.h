#pragma once

// Finds the table in a delimited file: its dialect, its header and its end.

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "parshall/source/read_options.h"
#include "parshall/source/text/blocks.h"
#include "parshall/source/text/csv/quotes.h"
#include "parshall/source/text/csv/records.h"

namespace parshall {

struct CsvLayout {
  CsvDialect dialect;
  /// The rows start below the header's line.
  int64_t header_line = 0;
  /// The rows also start below the header's line of units, if it has one.
  int64_t units_line = 0;
  /// The cells of the header and of most rows. They differ if only one ends in a delimiter.
  size_t header_width = 0;
  size_t row_width = 0;
  /// The columns are these cells. The others have no name, and must be empty.
  size_t first = 0;
  size_t count = 0;
  csv::Quoting quoting = csv::Quoting::kQuoted;
  int64_t footer_rows = TextOptions::kGuessedRow;
  bool drops_empty_end = false;
  /// People may have saved the file, so it may end in a row of totals.
  bool may_be_untidy = false;
  /// The header as it is written, if a line like it can be no row.
  std::vector<std::string> header;

  /// Serves as a TextBlocks::FindEnd.
  size_t FindEnd(std::string_view text, bool last) const;
  /// With one column, a blank line is a row that is null.
  bool IsRow(const CsvRecords& record) const {
    return record.line() > std::max(header_line, units_line) &&
           (!record.is_blank() || row_width == 1);
  }
  bool IsRagged(const CsvRecords& row) const {
    return row.problem() != nullptr || RepeatsHeader(row) ||
           ((row.cells().size() != count || row_width != count) && !HasOnlySpareCells(row));
  }
  std::string WhyRagged(const CsvRecords& row) const;

 private:
  /// A header repeats where files were joined end to end.
  bool RepeatsHeader(const CsvRecords& row) const {
    return std::ranges::equal(row.cells(), header);
  }
  bool HasOnlySpareCells(const CsvRecords& row) const;
};

struct CsvTable {
  CsvLayout layout;
  std::vector<std::string> names;
  std::vector<std::string> notes;
  /// Why the header may be a row; see FileContents.
  std::string header_ambiguity;
};

/// Looks only at the two ends of the text.
CsvTable FindCsvTable(const InputFile& file, const TextBlocks& blocks, const ReadOptions& options);

}  // namespace parshall
