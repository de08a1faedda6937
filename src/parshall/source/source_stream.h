#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "parshall/source/source.h"

namespace parshall {

/// What a stream's owner learns of its use.
struct StreamEvents {
  std::function<void()> on_first_read;
  std::function<void(int64_t rows)> on_end;
  /// Gets what the stream can pass on only as a message. It may be empty.
  std::function<void(std::exception_ptr)> on_error;
};

/// A whole source as one Arrow stream of one schema. `cell_types` has an entry for each column,
/// which for a guessed one is a type that all its cells fit. `columns` are in ascending order, and
/// by default they are all.
std::shared_ptr<arrow::RecordBatchReader> StreamOf(
    std::shared_ptr<const Source> source, std::vector<Type> cell_types, StreamEvents events,
    const std::optional<std::vector<int>>& columns = std::nullopt);

}  // namespace parshall
