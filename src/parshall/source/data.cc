#include "parshall/source/data.h"

#include <arrow/table.h>

#include <atomic>

#include "parshall/base/error.h"
#include "parshall/source/files/file_source.h"
#include "parshall/source/files/listing.h"
#include "parshall/source/opener.h"
#include "parshall/source/stream_source.h"
#include "parshall/source/unread_source.h"

namespace parshall {
namespace {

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

Data Data::FromFiles(std::vector<std::string> paths) {
  return DataOfFiles(Listing(std::move(paths)));
}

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
  return DataOfStreams(std::move(open), /*verify_restart=*/false);
}

Data Data::FromDoubtfulStreams(OpenStream open) {
  return DataOfStreams(std::move(open), /*verify_restart=*/true);
}

}  // namespace parshall
