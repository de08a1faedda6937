#include "streams.h"

#include <arrow/c/bridge.h>
#include <arrow/c/helpers.h>
#include <arrow/record_batch.h>

#include <mutex>
#include <set>

#include "parshall/base/arrow_status.h"
#include "user_code.h"

namespace parshall::python {

namespace {

constexpr const char* kCapsuleName = "arrow_array_stream";

template <class Body>
auto WithoutGil(Body body) {
  return PyGILState_Check() != 0 ? Unlocked(body) : body();
}

/// Its reader may or may not hold the GIL, while a frame's workers need it to go on, and to end.
class ExportedStream final : public arrow::RecordBatchReader {
 public:
  explicit ExportedStream(std::shared_ptr<arrow::RecordBatchReader> stream)
      : stream_(std::move(stream)) {
    const std::scoped_lock lock(Open().mutex);
    Open().streams.insert(this);
  }
  ~ExportedStream() override {
    WithoutGil([&] {
      {
        const std::scoped_lock lock(Open().mutex);
        Open().streams.erase(this);
      }
      stream_ = nullptr;
    });
  }

  std::shared_ptr<arrow::Schema> schema() const override { return stream_->schema(); }

  arrow::Status ReadNext(BatchPtr* batch) override {
    const arrow::Status status = WithoutGil([&] {
      const std::scoped_lock lock(reading_);
      return stream_->ReadNext(batch);
    });
    // An Arrow stream carries only a message, so Ctrl-C has to be raised anew.
    if (status.IsCancelled()) PyErr_SetInterrupt();
    return status.ok() ? status : arrow::Status(status.code(), status.message());
  }

  static void CloseAll() {
    const std::scoped_lock lock(Open().mutex);
    for (ExportedStream* open : Open().streams) {
      const std::unique_lock idle(open->reading_, std::try_to_lock);
      if (idle) static_cast<void>(open->stream_->Close());
    }
  }

 private:
  struct Registry {
    std::recursive_mutex mutex;
    std::set<ExportedStream*> streams;
  };
  static Registry& Open() {
    static auto* const kRegistry = new Registry;
    return *kRegistry;
  }

  std::shared_ptr<arrow::RecordBatchReader> stream_;
  std::mutex reading_;
};

}  // namespace

void CloseStreams() { Unlocked(ExportedStream::CloseAll); }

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
  Require(arrow::ExportRecordBatchReader(std::make_shared<ExportedStream>(std::move(stream)),
                                         exported.get()));
  return {exported.release(), kCapsuleName, [](void* pointer) noexcept {
            const std::unique_ptr<ArrowArrayStream> owned(static_cast<ArrowArrayStream*>(pointer));
            ArrowArrayStreamRelease(owned.get());
          }};
}

}  // namespace parshall::python
