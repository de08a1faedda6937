#pragma once

// Excel has no reader in Arrow, so whoever embeds the library may supply one. Python's does.

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "parshall/base/export.h"

namespace parshall {

inline constexpr char kSheetDelimiter = '\x1F';
/// Not a line feed, so that a cell with several lines does not shift the rows' numbers.
inline constexpr char kSheetNewline = '\x1E';

namespace internal {

struct Sheet {
  /// CSV with the two marks above, from the sheet's first row.
  std::string text;
  std::vector<std::string> notes;
};

/// Gets a file's bytes, and the name of the sheet to read or nothing. Any thread may call it.
using ReadSheet = std::function<Sheet(std::string_view workbook, const std::string& name)>;

/// Before any data is opened.
PARSHALL_EXPORT void SetSheetReader(ReadSheet read);

}  // namespace internal
}  // namespace parshall
