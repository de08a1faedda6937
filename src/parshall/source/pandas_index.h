#pragma once

// pandas stores an unnamed index as if it were a column, and a named range only in its metadata.

#include <arrow/type_fwd.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "parshall/types/type.h"

namespace parshall {

class DataFile;

struct PandasIndex {
  /// The metadata may be null, or be of no pandas frame.
  explicit PandasIndex(const arrow::KeyValueMetadata* metadata);

  struct Range {
    std::string name;
    int64_t start = 0;
    int64_t stop = 0;
    int64_t step = 0;
  };

  /// The fields that hold the levels without a name.
  std::set<std::string> unnamed;
  std::optional<Range> named_range;
  /// All that pandas stored about the frame, if `unnamed` is not empty.
  std::string description;
};

/// Makes a field one that no check sees.
void MarkAsCarriedIndex(Field& field);
bool IsCarriedIndex(const Field& field);

/// The file with a column for each level of its index that has a name, and for no other. `find` is
/// called when the file has just been inspected.
std::unique_ptr<DataFile> WithPandasIndex(std::unique_ptr<DataFile> file,
                                          std::function<PandasIndex()> find);

}  // namespace parshall
