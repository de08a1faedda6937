#pragma once

// A row of totals or a note under a table would pass for data.

#include <functional>
#include <memory>
#include <string_view>

#include "parshall/source/text/csv/layout.h"

namespace parshall::csv {

/// Throws if one of the last rows seems to be no data, given the records at a file's end. It may
/// `reopen` the text, to add up the rows above.
void RequireNoFooter(std::string_view end, int64_t first_line, const CsvLayout& layout,
                     const TextBlocks& blocks,
                     const std::function<std::unique_ptr<TextBlocks>()>& reopen);

}  // namespace parshall::csv
