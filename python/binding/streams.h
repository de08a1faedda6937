#pragma once

// Data crosses the border only by the Arrow PyCapsule interface.

#include "convert.h"

namespace parshall::python {

/// Starts the stream of an object that has __arrow_c_stream__.
std::shared_ptr<arrow::RecordBatchReader> ImportStream(const SharedObject& object);

nb::capsule ExportStream(std::shared_ptr<arrow::RecordBatchReader> stream);

/// Stops the streams that are half read, whose workers must not call a Python that is ending.
void CloseStreams();

}  // namespace parshall::python
