#pragma once

#include <arrow/type_fwd.h>

#include <memory>
#include <string>

#include "parshall/base/arrow_fwd.h"

namespace parshall {

/// The batch as an Arrow IPC stream.
std::shared_ptr<arrow::Buffer> BatchToBytes(const arrow::RecordBatch& batch);
BatchPtr BatchFromBytes(const std::shared_ptr<arrow::Buffer>& bytes);
/// Reads bytes that have been outside this process. Throws unless the batch is well formed.
BatchPtr CheckedBatchFromBytes(std::string bytes);

}  // namespace parshall
