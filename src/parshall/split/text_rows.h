#pragma once

// Rows as CSV and JSON Lines. Arrow has no JSON writer, and its CSV writer takes no nested column
// and quotes either every string or none.

#include <string>

#include "parshall/base/arrow_fwd.h"

namespace parshall {

/// These throw for a column that has no text form, such as bytes, even if there are no rows.
std::string CsvHeader(const arrow::Schema& schema, char delimiter);
std::string CsvLines(const arrow::RecordBatch& batch, char delimiter);
std::string JsonLines(const arrow::RecordBatch& batch);

/// The first column holds JSON objects, which are kept as they were written, and the others are
/// added to them. With `displaced`, a member that is named as the last column gets that name.
std::string ExtendedJsonLines(const arrow::RecordBatch& batch, const std::string& displaced);

}  // namespace parshall
