// ORC, a stripe to a partition.

#include <arrow/util/config.h>

#include "parshall/base/arrow_status.h"
#include "parshall/base/arrow_versions.h"
#include "parshall/base/strings.h"
#include "parshall/source/file_format.h"

#ifdef ARROW_ORC

#include <arrow/adapters/orc/adapter.h>
#include <arrow/record_batch.h>

#include <algorithm>

#include "parshall/source/stream_source.h"

namespace parshall {
namespace {

using arrow::adapters::orc::ORCFileReader;

/// The ORC library throws, and Arrow does not catch it everywhere.
template <class Read>
auto ReadingOrc(const std::string& place, Read read) {
  try {
    return read();
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    throw Error(ErrorKind::kData, Concat(place, ": ", error.what()));
  }
}

class StripeReader final : public SlicingReader {
 public:
  StripeReader(Pull pull, std::vector<int> columns, int64_t first_row)
      : SlicingReader(std::move(pull), std::move(columns)), first_row_(first_row) {}

  std::optional<Batch> Next() override {
    std::optional<Batch> batch = SlicingReader::Next();
    if (!batch) return batch;
    batch->first_row += first_row_;
    batch->work = batch->rows;
    return batch;
  }

 private:
  int64_t first_row_;
};

class Orc final : public DataFile {
 public:
  explicit Orc(InputFile file)
      : file_(std::move(file)), place_(file_.path + ": cannot be read as ORC") {}

  FileContents Inspect() override {
    return ReadingOrc(place_, [&] {
      const auto reader = OpenReader();
      fields_ = Unwrap(reader->ReadSchema(), place_)->fields();
      return FileContents{.fields = fields_,
                          .pieces = static_cast<int>(reader->NumberOfStripes()),
                          .work = reader->NumberOfRows()};
    });
  }

  std::unique_ptr<PartitionReader> Open(int piece,
                                        const std::vector<Column>& columns) const override {
    std::vector<int> indices;
    indices.reserve(columns.size());
    for (const Column& column : columns) indices.push_back(column.index);
    const std::vector<int> positions = RanksOf(indices);
    // The columns come in the file's order, and rows are counted only with some column.
    std::ranges::sort(indices);
    if (indices.empty() && !fields_.empty()) indices.push_back(0);
    arrow::FieldVector fields;
    for (const int index : indices) fields.push_back(fields_[index]);
    const auto expected = arrow::schema(fields);
    return ReadingOrc(place_, [&] {
      const std::shared_ptr<ORCFileReader> reader = OpenReader();
      const auto batches = Unwrap(
          ReadStripe(*reader, piece, BatchRows(columns.size()), expected->field_names()), place_);
      if (batches && !batches->schema()->Equals(*expected)) {
        throw Error(ErrorKind::kData, place_ + ": some columns cannot be told apart by name");
      }
      const auto pull = [reader, batches, place = place_] {
        auto batch =
            batches ? ReadingOrc(place, [&] { return Unwrap(batches->Next(), place); }) : nullptr;
        if (batch) Require(batch->ValidateFull(), place);
        return batch;
      };
      return std::make_unique<StripeReader>(pull, positions,
                                            reader->GetStripeInformation(piece).first_row_id);
    });
  }

 private:
  std::unique_ptr<ORCFileReader> OpenReader() const {
    return Unwrap(ORCFileReader::Open(OpenBytes(file_), arrow::default_memory_pool()), place_);
  }

  InputFile file_;
  std::string place_;
  arrow::FieldVector fields_;
};

}  // namespace

std::unique_ptr<DataFile> OrcFile(const InputFile& file) { return std::make_unique<Orc>(file); }

}  // namespace parshall

#else

std::unique_ptr<parshall::DataFile> parshall::OrcFile(const InputFile& file) {
  throw Error(ErrorKind::kData, file.path + ": this Arrow was built without ORC");
}

#endif
