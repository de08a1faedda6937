#include "parshall/source/data.h"

#include <arrow/table.h>

#include <atomic>

#include "parshall/base/error.h"
#include "parshall/source/files/file_source.h"
#include "parshall/source/opener.h"
#include "parshall/source/stream_source.h"
#include "parshall/source/unread_source.h"

namespace parshall {
namespace {

class StreamOpener final : public Opener {
 public:
  StreamOpener(OpenStream open, bool verify_restart)
      : open_(std::move(open)), verify_restart_(verify_restart) {}

  std::shared_ptr<Source> Open(const OpenRequest& request) const override {
    // A frame may be kept for long, and an open stream may hold a database's connection.
    const bool keep_first = verify_restart_ || request.inspection == Inspection::kFirstRows;
    return OpenStreams(open_, {.keep_first = keep_first, .verify_restart = verify_restart_});
  }
  bool is_stream() const override { return true; }

 private:
  OpenStream open_;
  bool verify_restart_;
};

class SchemaOpener final : public Opener {
 public:
  explicit SchemaOpener(arrow::FieldVector fields) : fields_(std::move(fields)) {}

  std::shared_ptr<Source> Open(const OpenRequest&) const override {
    return UnreadSource(SchemaFromArrow(fields_));
  }

 private:
  arrow::FieldVector fields_;
};

}  // namespace

Data internal::DataOfSchema(const arrow::Schema& schema) {
  return Data(std::make_shared<SchemaOpener>(schema.fields()));
}

Data Data::FromFiles(std::vector<std::string> paths) { return DataOfFiles(std::move(paths)); }

Data Data::FromTable(std::shared_ptr<arrow::Table> table) {
  return FromStreams(
      [table = std::move(table)] { return std::make_shared<arrow::TableBatchReader>(table); });
}

Data Data::FromStream(std::shared_ptr<arrow::RecordBatchReader> stream) {
  auto taken = std::make_shared<std::atomic<bool>>(false);
  return FromDoubtfulStreams([stream = std::move(stream), taken] {
    if (taken->exchange(true)) {
      throw Error(ErrorKind::kData,
                  "this stream can be read only once, and it has been; pass a table or a path");
    }
    return stream;
  });
}

Data Data::FromStreams(OpenStream open) {
  return Data(std::make_shared<StreamOpener>(std::move(open), /*verify_restart=*/false));
}

Data Data::FromDoubtfulStreams(OpenStream open) {
  return Data(std::make_shared<StreamOpener>(std::move(open), /*verify_restart=*/true));
}

}  // namespace parshall
