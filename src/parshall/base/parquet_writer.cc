#include "parshall/base/parquet_writer.h"

#include <arrow/io/interfaces.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/writer.h>
#include <parquet/exception.h>

#include <set>

#include "parshall/base/arrow_status.h"
#include "parshall/base/strings.h"

namespace parshall {

void RequireDistinctNames(const arrow::Schema& schema) {
  std::set<std::string> names;
  for (const auto& field : schema.fields()) {
    if (names.insert(Lower(field->name())).second) continue;
    throw Error(ErrorKind::kSuite,
                Concat("the column ", Quoted(field->name()), " is there twice; rename one"));
  }
}

ParquetWriter::ParquetWriter(const arrow::Schema& schema,
                             std::shared_ptr<arrow::io::OutputStream> output, std::string place,
                             bool threads)
    : place_(std::move(place)),
      output_(std::move(output)),
      writer_(Unwrap(parquet::arrow::FileWriter::Open(schema, arrow::default_memory_pool(), output_,
                                                      parquet::WriterProperties::Builder()
                                                          .compression(parquet::Compression::SNAPPY)
                                                          ->build(),
                                                      parquet::ArrowWriterProperties::Builder()
                                                          .store_schema()
                                                          ->set_use_threads(threads)
                                                          ->build()),
                     place_)) {}

ParquetWriter::~ParquetWriter() = default;

void ParquetWriter::Write(const arrow::RecordBatch& batch) {
  constexpr int64_t kRowGroupBytes = 128 << 20;
  try {
    // A row group is held in memory until it ends.
    if (group_bytes_ > kRowGroupBytes) {
      Require(writer_->NewBufferedRowGroup(), place_);
      group_bytes_ = 0;
    }
    group_bytes_ +=
        arrow::util::ReferencedBufferSize(batch).ValueOr(arrow::util::TotalBufferSize(batch));
    Require(writer_->WriteRecordBatch(batch), place_);
  } catch (const parquet::ParquetStatusException& error) {
    Require(error.status(), place_);
  }
}

void ParquetWriter::Close() {
  Require(writer_->Close(), place_);
  Require(output_->Close(), place_);
}

}  // namespace parshall
