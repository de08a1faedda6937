#pragma once

// Arrow's headers are heavy, and the public ones need only these names.

#include <memory>
#include <vector>

namespace arrow {
struct ArrayData;
class DataType;
class RecordBatch;
class RecordBatchReader;
class Schema;
class Table;
}  // namespace arrow

namespace parshall {

using ArrayPtr = std::shared_ptr<arrow::ArrayData>;
using Arrays = std::vector<ArrayPtr>;
using ArrowTypePtr = std::shared_ptr<arrow::DataType>;
using BatchPtr = std::shared_ptr<arrow::RecordBatch>;

}  // namespace parshall
