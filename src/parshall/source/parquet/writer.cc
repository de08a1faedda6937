#include "parshall/source/parquet/writer.h"

#include <arrow/io/interfaces.h>
#include <arrow/io/memory.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/writer.h>
#include <parquet/exception.h>
#include <parquet/file_reader.h>
#include <parquet/file_writer.h>
#include <parquet/metadata.h>
#include <parquet/schema.h>

#include <set>

#include "parshall/base/arrow_status.h"
#include "parshall/base/strings.h"
#include "parshall/source/parquet/logical_types.h"
#include "parshall/types/to_arrow.h"

namespace parshall {

void RequireDistinctNames(const arrow::Schema& schema) {
  std::set<std::string> names;
  for (const auto& field : schema.fields()) {
    if (names.insert(Lower(field->name())).second) continue;
    throw Error(ErrorKind::kSuite,
                Concat("the column ", Quoted(field->name()), " is there twice; rename one"));
  }
}

Int96Times FindInt96Times(const std::shared_ptr<arrow::io::RandomAccessFile>& file) {
  try {
    const auto footer = parquet::ReadMetaData(file);
    Int96Times found;
    bool others = false;
    for (int i = 0; i < footer->num_columns(); ++i) {
      const parquet::ColumnDescriptor& column = *footer->schema()->Column(i);
      others = others || column.logical_type()->is_timestamp();
      if (column.physical_type() != parquet::Type::INT96) continue;
      found.columns.push_back(footer->schema()->GetColumnRoot(i)->name());
    }
    found.alone = !others && !found.columns.empty();
    return found;
  } catch (const parquet::ParquetException& error) {
    throw Error(ErrorKind::kIo, Concat("a footer could not be read again: ", error.what()));
  }
}

ParquetWriter::ParquetWriter(const arrow::Schema& schema,
                             std::shared_ptr<arrow::io::OutputStream> output, std::string place,
                             const Options& options)
    : place_(std::move(place)),
      output_(std::move(output)),
      schema_(arrow::schema(WithJoinableDictionaries(arrow::struct_(schema.fields()))->fields(),
                            schema.metadata())) {
  parquet::ArrowWriterProperties::Builder properties;
  properties.store_schema()->set_use_threads(options.threads);
  if (options.int96) properties.enable_deprecated_int96_timestamps();
  const auto of_arrow = properties.build();
  const auto of_file =
      parquet::WriterProperties::Builder().compression(parquet::Compression::SNAPPY)->build();
  const auto open = [&](const std::shared_ptr<arrow::io::OutputStream>& stream) {
    return Unwrap(parquet::arrow::FileWriter::Open(*schema_, arrow::default_memory_pool(), stream,
                                                   of_file, of_arrow),
                  place_);
  };
  // Only the footer of a file shows both the schema and the metadata that Arrow would write.
  const auto trial = open(std::make_shared<arrow::io::MockOutputStream>());
  Require(trial->Close(), place_);
  const auto footer = trial->metadata();
  const auto root = RestoreLogicalTypes(*footer->schema()->group_node(), schema_->fields());
  if (!root) {
    writer_ = open(output_);
    return;
  }
  try {
    Require(
        parquet::arrow::FileWriter::Make(
            arrow::default_memory_pool(),
            parquet::ParquetFileWriter::Open(output_, root, of_file, footer->key_value_metadata()),
            schema_, of_arrow, &writer_),
        place_);
  } catch (const parquet::ParquetStatusException& error) {
    Require(error.status(), place_);
  }
}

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
    Arrays columns = batch.column_data();
    for (ArrayPtr& column : columns) column = WithJoinableDictionaries(column);
    Require(
        writer_->WriteRecordBatch(*arrow::RecordBatch::Make(schema_, batch.num_rows(), columns)),
        place_);
  } catch (const parquet::ParquetStatusException& error) {
    Require(error.status(), place_);
  }
}

void ParquetWriter::Close() {
  Require(writer_->Close(), place_);
  Require(output_->Close(), place_);
}

}  // namespace parshall
