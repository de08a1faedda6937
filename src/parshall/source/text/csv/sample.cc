#include "parshall/source/text/csv/sample.h"

#include <algorithm>
#include <map>

#include "parshall/base/strings.h"
#include "parshall/expr/cells/text_shapes.h"

namespace parshall::csv {

bool IsEmpty(std::string_view cell) { return Trim(cell).empty(); }

bool IsValue(std::string_view cell) {
  cell = Trim(cell);
  const bool digits = std::ranges::any_of(cell, IsDigit);
  return digits && (cell.find_first_not_of("0123456789.,-+/: ") == std::string_view::npos ||
                    ShapeOf(cell) < CellShape::kPlaceholder);
}

std::vector<Record> Sample(std::string_view text, const CsvDialect& dialect, int64_t from_line) {
  constexpr size_t kSampledRecords = 1000;
  std::vector<Record> sample;
  bool after_blank = false;
  for (CsvRecords records(text, 1, dialect); sample.size() < kSampledRecords && records.Next();) {
    if (records.line() < from_line) continue;
    if (!records.is_blank()) {
      const auto cells = records.cells();
      sample.push_back({.cells = {cells.begin(), cells.end()},
                        .line = records.line(),
                        .malformed = records.problem() != nullptr && !records.is_cut(),
                        .after_blank = after_blank,
                        .filled = cells.size() - std::ranges::count_if(cells, IsEmpty)});
    }
    after_blank = records.is_blank() || sample.back().filled == 0;
    // The text may end in mid-record, so that only the reader can tell what is cut short.
    if (records.is_cut() && sample.size() > 1) sample.pop_back();
  }
  return sample;
}

size_t UsualWidth(Records records) {
  std::map<size_t, int> votes;
  for (const Record& record : records) votes[record.cells.size()] += record.filled > 0 ? 1 : 0;
  size_t usual = 0;
  for (const Record& record : records) {
    if (usual == 0 || votes[record.cells.size()] > votes[usual]) usual = record.cells.size();
  }
  return usual;
}

}  // namespace parshall::csv
