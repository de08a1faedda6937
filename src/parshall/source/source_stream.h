#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "parshall/source/source.h"

namespace parshall {

/// What a stream's owner learns of its use.
struct StreamEvents {
  std::function<void()> on_first_read;
  std::function<void(int64_t rows)> on_end;
};

/// A whole source as one Arrow stream of one schema. `cell_types` has an entry for each column,
/// which for a guessed one is a type that all its cells fit.
std::shared_ptr<arrow::RecordBatchReader> StreamOf(std::shared_ptr<const Source> source,
                                                   std::vector<Type> cell_types,
                                                   StreamEvents events);

}  // namespace parshall
