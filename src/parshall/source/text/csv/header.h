#pragma once

#include <cstddef>
#include <string>

#include "parshall/source/text/csv/sample.h"

namespace parshall::csv {

/// The position of the header, which is the first record unless those above another are titles.
size_t FindHeader(Records records);

/// Whether the record under a table's header has nothing but the units of its columns of values.
bool HasUnitsRow(Records table);

/// Whether a table's second record names columns that its header does not, as under merged cells.
bool HasSecondHeader(Records table);

/// Why the record at `header` may be no header, from its line on; empty if it surely is one. It
/// holds no cell. Spark writes none unless it is told to.
std::string AmbiguityOfHeader(Records records, size_t header, bool by_spark);

}  // namespace parshall::csv
