#pragma once

// Between tabs and bars, some writers quote cells and others take a quote for a character like any.

#include <cstdint>
#include <string_view>

#include "parshall/source/text/csv/records.h"

namespace parshall::csv {

enum class Quoting : uint8_t {
  kQuoted,
  kUnquoted,
  /// The text reads both ways. Quotes are taken as such, and what depends on that is an error.
  kUndecided,
};

Quoting QuotingOf(std::string_view text, CsvDialect dialect);

/// Whether a record of several lines would be as many rows of this width if nothing were quoted.
bool MayBeSeveralRows(const CsvRecords& record, const CsvDialect& dialect, size_t width);

/// Whether a cell holds nothing that a writer would put it in quotes for.
bool NeedsNoQuotes(std::string_view cell, const CsvDialect& dialect);

}  // namespace parshall::csv
