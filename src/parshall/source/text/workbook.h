#pragma once

// Excel has no reader in Arrow, so whoever embeds the library may supply one. Python's does.

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "parshall/base/export.h"

namespace parshall {

inline constexpr char kSheetDelimiter = '\x1F';
/// Not a line feed, so that a cell with several lines does not shift the rows' numbers.
inline constexpr char kSheetNewline = '\x1E';
/// With the cell's name after it, this text stands for a formula that has no saved value.
inline constexpr std::string_view kUnsavedFormula = "#UNSAVED!";
/// This text stands likewise for a negative date or time, which writers count from different days.
inline constexpr std::string_view kEarlyDate = "#EARLY!";

namespace internal {

struct Sheet {
  std::string name;
  /// CSV with the two marks above, from the sheet's first row. Text is in quotes, and nothing else.
  std::string text;
  /// The text is a preview, and the sheet goes on.
  bool is_cut = false;
  /// A cell has kUnsavedFormula or kEarlyDate.
  bool has_unknown = false;
  /// The rows that are not empty, their values, and how many of those are text.
  int64_t rows = 0;
  int64_t values = 0;
  int64_t texts = 0;
};

/// Each function gets a file's bytes. Any thread may call them.
struct SheetReader {
  /// The first rows of each visible sheet. A workbook's only sheet comes as a name alone.
  std::function<std::vector<Sheet>(std::string_view workbook, int64_t rows)> preview;
  std::function<Sheet(std::string_view workbook, const std::string& name)> read;
};

/// Must be called before any data is opened.
PARSHALL_EXPORT void SetSheetReader(SheetReader reader);

}  // namespace internal
}  // namespace parshall
