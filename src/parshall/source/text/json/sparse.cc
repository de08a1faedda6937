#include "parshall/source/text/json/sparse.h"

#include <algorithm>
#include <limits>

#include "parshall/base/strings.h"

namespace parshall {
namespace {

/// A row that has all its keys takes at least five bytes for each cell.
constexpr int64_t kCellsPerJsonByte = 20;

}  // namespace

int64_t MostJsonRows(int64_t bytes, int64_t columns) {
  constexpr int64_t kFewColumns = 100;
  constexpr int64_t kLeastBytes = 1'000'000;
  if (columns <= kFewColumns) return std::numeric_limits<int64_t>::max();
  return kCellsPerJsonByte * std::max(bytes, kLeastBytes) / columns;
}

std::string WhyTooSparse(int64_t columns) {
  return Concat("the JSON is too sparse to read ", Grouped(columns),
                " different keys as columns: the limit is ", Grouped(kCellsPerJsonByte),
                " million cells, empty ones included, for each MB; name the columns that you need, "
                "or save keys that vary as values, as in {\"key\": \"k1\", \"value\": 1}");
}

}  // namespace parshall
