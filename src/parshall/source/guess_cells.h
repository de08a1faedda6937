#pragma once

#include <string>
#include <vector>

#include "parshall/source/file_format.h"

namespace parshall {

/// The first cells of a column that are not empty.
using CellSample = std::vector<std::string>;
inline constexpr size_t kSampledCells = 10'000;

/// Sets the spellings of a file's columns, and the counts of their cells as these are then read.
/// `delimiter` hints at the decimal mark; it is 0 for JSON, whose numbers have only one form.
void GuessCells(std::vector<CellSample> columns, char delimiter, const ReadOptions& options,
                FileContents* contents);

/// The pattern with the month first for one with the day first.
std::string MonthFirst(std::string day_first);

}  // namespace parshall
