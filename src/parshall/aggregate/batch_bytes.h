#pragma once

#include <arrow/type_fwd.h>

#include <memory>

#include "parshall/base/arrow_fwd.h"

namespace parshall {

/// As an Arrow IPC stream.
std::shared_ptr<arrow::Buffer> BatchToBytes(const arrow::RecordBatch& batch);
BatchPtr BatchFromBytes(const std::shared_ptr<arrow::Buffer>& bytes);

}  // namespace parshall
