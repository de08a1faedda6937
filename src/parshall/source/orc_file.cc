// ORC, a stripe to a partition.

#include <arrow/util/config.h>

#include "parshall/base/arrow_status.h"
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
auto Guarded(const std::string& place, Read read) {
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
    return Guarded(place_, [&] {
      const auto reader = OpenReader();
      return FileContents{.fields = Unwrap(reader->ReadSchema(), place_)->fields(),
                          .pieces = static_cast<int>(reader->NumberOfStripes()),
                          .work = reader->NumberOfRows()};
    });
  }

  std::unique_ptr<PartitionReader> Open(int piece,
                                        const std::vector<Column>& columns) const override {
    // The columns come in the file's order, and all of them if none is asked for.
    std::vector<int> included;
    included.reserve(columns.size());
    for (const Column& column : columns) included.push_back(column.index);
    std::vector<int> positions = RanksOf(included);
    if (included.empty()) included.push_back(0);
    std::ranges::sort(included);
    return Guarded(place_, [&] {
      const std::shared_ptr<ORCFileReader> reader = OpenReader();
      const auto stripe = reader->GetStripeInformation(piece);
      std::shared_ptr<arrow::RecordBatchReader> batches;
      if (stripe.num_rows > 0) {
        Require(reader->Seek(stripe.first_row_id), place_);
        batches = Unwrap(reader->NextStripeReader(BatchRows(columns.size()), included), place_);
      }
      const auto pull = [reader, batches, place = place_] {
        auto batch =
            batches ? Guarded(place, [&] { return Unwrap(batches->Next(), place); }) : nullptr;
        if (batch) Require(batch->ValidateFull(), place);
        return batch;
      };
      return std::make_unique<StripeReader>(pull, positions, stripe.first_row_id);
    });
  }

 private:
  std::unique_ptr<ORCFileReader> OpenReader() const {
    return Unwrap(ORCFileReader::Open(OpenBytes(file_), arrow::default_memory_pool()), place_);
  }

  InputFile file_;
  std::string place_;
};

}  // namespace

std::unique_ptr<DataFile> OrcFile(const InputFile& file) { return std::make_unique<Orc>(file); }

}  // namespace parshall

#else

std::unique_ptr<parshall::DataFile> parshall::OrcFile(const InputFile& file) {
  throw Error(ErrorKind::kData, file.path + ": this Arrow was built without ORC");
}

#endif
