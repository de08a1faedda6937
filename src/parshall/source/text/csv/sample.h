#pragma once

// The first records of a delimited file, from which its layout is told.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "parshall/source/text/csv/records.h"

namespace parshall::csv {

struct Record {
  std::vector<std::string> cells;
  int64_t line = 0;
  bool malformed = false;
  bool after_blank = false;
  size_t filled = 0;
};
using Records = std::span<const Record>;

bool IsEmpty(std::string_view cell);
/// A number or a date, however it is spelled.
bool IsValue(std::string_view cell);

/// The first records that are not blank, from a line on.
std::vector<Record> Sample(std::string_view text, const CsvDialect& dialect, int64_t from_line);
/// The commonest width; of those that are equally common, the first.
size_t UsualWidth(Records records);

}  // namespace parshall::csv
