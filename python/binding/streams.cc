#include "streams.h"

#include <arrow/c/bridge.h>
#include <arrow/c/helpers.h>
#include <arrow/record_batch.h>

#include "parshall/base/arrow_status.h"

namespace parshall::python {

namespace {
constexpr const char* kCapsuleName = "arrow_array_stream";
}  // namespace

std::shared_ptr<arrow::RecordBatchReader> ImportStream(const SharedObject& object) {
  ArrowArrayStream stream{};
  CallPython(ErrorKind::kData, [&] {
    const nb::object capsule = object->attr("__arrow_c_stream__")();
    void* exported = PyCapsule_GetPointer(capsule.ptr(), kCapsuleName);
    if (exported == nullptr) throw nb::python_error();
    stream = *static_cast<ArrowArrayStream*>(exported);
    ArrowArrayStreamMarkReleased(static_cast<ArrowArrayStream*>(exported));
  });
  return Unwrap(arrow::ImportRecordBatchReader(&stream), "the data is not a stream of rows");
}

nb::capsule ExportStream(std::shared_ptr<arrow::RecordBatchReader> stream) {
  auto exported = std::make_unique<ArrowArrayStream>();
  Require(arrow::ExportRecordBatchReader(std::move(stream), exported.get()));
  return {exported.release(), kCapsuleName, [](void* pointer) noexcept {
            const std::unique_ptr<ArrowArrayStream> owned(static_cast<ArrowArrayStream*>(pointer));
            ArrowArrayStreamRelease(owned.get());
          }};
}

}  // namespace parshall::python
