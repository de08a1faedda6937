#include "parshall/source/files/arranging_reader.h"

#include <arrow/array/array_dict.h>
#include <arrow/array/util.h>
#include <arrow/scalar.h>

#include "parshall/base/arrow_status.h"

namespace parshall {
namespace {

ArrayPtr Fill(const std::optional<std::string>& value, int64_t rows) {
  if (!value) return std::make_shared<arrow::NullArray>(rows)->data();
  // As a dictionary of one entry, it is parsed and tested once.
  return arrow::DictionaryArray(arrow::dictionary(arrow::int8(), arrow::utf8()),
                                Unwrap(arrow::MakeArrayFromScalar(arrow::Int8Scalar(0), rows)),
                                Unwrap(arrow::MakeArrayFromScalar(arrow::StringScalar(*value), 1)))
      .data();
}

class ArrangingReader final : public PartitionReader {
 public:
  ArrangingReader(std::unique_ptr<PartitionReader> file, std::vector<ColumnOrigin> origins)
      : file_(std::move(file)), origins_(std::move(origins)) {}

  std::optional<Batch> Next() override {
    std::optional<Batch> batch = file_->Next();
    if (!batch) return batch;
    const Arrays stored = std::exchange(batch->columns, {});
    for (const auto& [position, respeller, filler] : origins_) {
      const ArrayPtr column = position < 0 ? Fill(filler, batch->rows) : stored[position];
      batch->columns.push_back(respeller ? respeller->Respell(column) : column);
    }
    return batch;
  }

 private:
  std::unique_ptr<PartitionReader> file_;
  std::vector<ColumnOrigin> origins_;
};

}  // namespace

std::unique_ptr<PartitionReader> Arrange(std::unique_ptr<PartitionReader> file,
                                         std::vector<ColumnOrigin> origins) {
  return std::make_unique<ArrangingReader>(std::move(file), std::move(origins));
}

}  // namespace parshall
