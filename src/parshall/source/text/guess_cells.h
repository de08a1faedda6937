#pragma once

#include <span>
#include <string>
#include <vector>

#include "parshall/source/files/format.h"

namespace parshall {

/// The first cells of a column that are not empty.
using CellSample = std::vector<std::string>;
inline constexpr size_t kSampledCells = 10'000;

/// Sets the spellings of a file's columns, and the counts of their cells as these are then read.
/// `delimiter` hints at the decimal mark. It is 0 for JSON, whose numbers have only one form, and a
/// line feed where there is one column. Of a sheet, only the cells `stored_as_text` have marks.
void GuessCells(std::vector<CellSample> columns, char delimiter, const ReadOptions& options,
                FileContents* contents, std::span<const CellSample> stored_as_text = {});

/// The pattern with the month first for one with the day first.
std::string MonthFirst(std::string day_first);

}  // namespace parshall
