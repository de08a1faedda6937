#pragma once

// Rows as CSV and JSON Lines. Arrow has no JSON writer, and its CSV writer takes no nested column
// and quotes either every string or none.

#include <string>
#include <vector>

#include "parshall/base/arrow_fwd.h"

namespace parshall {

struct CsvStyle {
  char delimiter = ',';
  /// Text that a spreadsheet would run as a formula gets a leading apostrophe.
  bool disarms_formulas = false;
};

/// What is changed in JSON objects that are otherwise kept as they were written.
struct RecordEdits {
  /// So many columns after the first hold the plain spelling of the members that they name.
  int respelled = 0;
  /// A member that has one of these becomes null.
  std::vector<std::string> null_values;
  /// Unless it is empty, a member that is named as the last column gets this name.
  std::string displaced;
};

/// A column of numbers as text, with a 0 after each fraction that might be taken for thousands.
ArrayPtr WithClearFractions(const ArrayPtr& numbers);

/// These throw for a column that has no text form, such as bytes, even if there are no rows.
std::string CsvHeader(const arrow::Schema& schema, CsvStyle style);
std::string CsvLines(const arrow::RecordBatch& batch, CsvStyle style);
std::string JsonLines(const arrow::RecordBatch& batch);

/// The first column holds JSON objects, and the columns after the respelled ones are added to them.
std::string ExtendedJsonLines(const arrow::RecordBatch& batch, const RecordEdits& edits);

}  // namespace parshall
