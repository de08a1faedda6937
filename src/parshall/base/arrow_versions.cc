#include "parshall/base/arrow_versions.h"

#include <arrow/filesystem/filesystem.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>
#include <parquet/statistics.h>

#include "parshall/base/arrow_status.h"

#if ARROW_VERSION_MAJOR >= 21
#include <arrow/compute/initialize.h>
#endif
#if ARROW_VERSION_MAJOR >= 19
#include <parquet/size_statistics.h>
#endif
#if ARROW_VERSION_MAJOR < 16 && defined(ARROW_S3)
#include <arrow/filesystem/s3fs.h>
#endif
#ifdef ARROW_ORC
#include <arrow/adapters/orc/adapter.h>
#endif

namespace parshall {
namespace {

/// Later versions of Arrow want the column too.
template <class Reader = parquet::PageReader>
std::unique_ptr<Reader> OpenPages(const std::shared_ptr<arrow::io::InputStream>& stream,
                                  int64_t values, arrow::Compression::type codec,
                                  const parquet::ReaderProperties& properties,
                                  const parquet::ColumnDescriptor& column) {
  if constexpr (requires { Reader::Open(stream, values, codec, properties, column); }) {
    return Reader::Open(stream, values, codec, properties, column);
  } else {
    return Reader::Open(stream, values, codec, properties);
  }
}

}  // namespace

void RegisterArrowKernels() {
#if ARROW_VERSION_MAJOR >= 21
  static const arrow::Status kRegistered = arrow::compute::Initialize();
  Require(kRegistered);
#endif
}

void FinalizeFileSystems() {
#if ARROW_VERSION_MAJOR >= 16
  arrow::fs::EnsureFinalized();
#elif defined(ARROW_S3)
  static_cast<void>(arrow::fs::EnsureS3Finalized());
#endif
}

arrow::Result<std::unique_ptr<parquet::arrow::FileReader>> MakeParquetReader(
    std::unique_ptr<parquet::ParquetFileReader> file,
    const parquet::ArrowReaderProperties& properties) {
  using parquet::arrow::FileReader;
#if ARROW_VERSION_MAJOR >= 23
  return FileReader::Make(arrow::default_memory_pool(), std::move(file), properties);
#else
  std::unique_ptr<FileReader> reader;
  ARROW_RETURN_NOT_OK(
      FileReader::Make(arrow::default_memory_pool(), std::move(file), properties, &reader));
  return reader;
#endif
}

arrow::Result<std::unique_ptr<arrow::RecordBatchReader>> ReadRowGroup(
    parquet::arrow::FileReader& reader, int row_group, const std::vector<int>& leaves) {
#if ARROW_VERSION_MAJOR >= 19
  return reader.GetRecordBatchReader({row_group}, leaves);
#else
  std::unique_ptr<arrow::RecordBatchReader> batches;
  ARROW_RETURN_NOT_OK(reader.GetRecordBatchReader({row_group}, leaves, &batches));
  return batches;
#endif
}

std::unique_ptr<parquet::PageReader> OpenPageReader(
    const std::shared_ptr<arrow::io::InputStream>& stream, int64_t values,
    arrow::Compression::type codec, const parquet::ReaderProperties& properties,
    const parquet::ColumnDescriptor& column) {
  return OpenPages(stream, values, codec, properties, column);
}

int64_t DecodedTextBytes([[maybe_unused]] const parquet::ColumnChunkMetaData& chunk) {
#if ARROW_VERSION_MAJOR >= 19
  const auto sizes = chunk.size_statistics();
  return sizes ? sizes->unencoded_byte_array_data_bytes.value_or(0) : 0;
#else
  return 0;
#endif
}

bool HasLooseBounds([[maybe_unused]] const parquet::Statistics& statistics) {
#if ARROW_VERSION_MAJOR >= 22
  return statistics.is_min_value_exact() == false || statistics.is_max_value_exact() == false;
#else
  return false;  // The writers that are trusted loosen only the bounds of strings.
#endif
}

#ifdef ARROW_ORC
// Seek and NextStripeReader are in every version, but they crash on a damaged row index.
arrow::Result<std::shared_ptr<arrow::RecordBatchReader>> ReadStripe(
    arrow::adapters::orc::ORCFileReader& reader, int stripe, [[maybe_unused]] int64_t batch_rows,
    const std::vector<std::string>& columns) {
#if ARROW_VERSION_MAJOR >= 27
  return reader.GetStripeReader(stripe, batch_rows, columns);
#else
  ARROW_ASSIGN_OR_RAISE(auto whole, reader.ReadStripe(stripe, columns));
  return arrow::RecordBatchReader::Make({std::move(whole)});
#endif
}
#endif

}  // namespace parshall
