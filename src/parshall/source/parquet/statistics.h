#pragma once

#include <optional>

#include "parshall/aggregate/aggregator.h"

namespace parquet {
class FileMetaData;
}  // namespace parquet

namespace parshall {

/// What a footer says about a flat column of a row group, if that is known to be exact.
/// `type` is the Arrow type that the column is read as.
std::optional<ColumnFacts> ExactFacts(const parquet::FileMetaData& footer, int row_group, int leaf,
                                      const std::shared_ptr<arrow::DataType>& type);

}  // namespace parshall
