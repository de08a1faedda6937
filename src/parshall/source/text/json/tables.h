#pragma once

// Tables that are saved as one JSON object, which would pass for a single row.

#include <string>
#include <string_view>

namespace parshall {

inline constexpr std::string_view kHowToSaveRows =
    "; save an object for each row, as to_json(orient='records') does";

/// Takes a file's only object, and says why it cannot be taken for a row; empty if it can. If the
/// file is named as JSON Lines, it can unless it has marks that only a table has.
/// `ends_file` says that not even a line break follows it.
std::string WhyNotOneRow(std::string_view object, bool named_as_lines, bool ends_file);

}  // namespace parshall
