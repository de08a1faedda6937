#pragma once

// What differs among the versions of Arrow that Parshall builds with. Nothing else asks for one.

#include <arrow/io/type_fwd.h>
#include <arrow/type_fwd.h>
#include <arrow/util/config.h>
#include <arrow/util/type_fwd.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

static_assert(ARROW_VERSION_MAJOR >= 15, "Parshall needs Arrow 15 or later");

/// Marks the forms of RandomAccessFile::ReadAt that take `allow_short_read`.
#if ARROW_VERSION_MAJOR >= 25
#define PARSHALL_OVERRIDES_SHORT_READ override
#else
#define PARSHALL_OVERRIDES_SHORT_READ
#endif

namespace arrow::adapters::orc {
class ORCFileReader;
}  // namespace arrow::adapters::orc

namespace parquet {
class ArrowReaderProperties;
class ColumnChunkMetaData;
class ColumnDescriptor;
class PageReader;
class ParquetFileReader;
class ReaderProperties;
class Statistics;
namespace arrow {
class FileReader;
}  // namespace arrow
}  // namespace parquet

namespace parshall {

/// Whether Arrow can both cast to string views and write them to Parquet.
inline constexpr bool kArrowWritesViews = ARROW_VERSION_MAJOR >= 21;

/// Must come before any compute function is called by name.
void RegisterArrowKernels();
/// Shuts the clients of object stores down, for good.
void FinalizeFileSystems();

arrow::Result<std::unique_ptr<parquet::arrow::FileReader>> MakeParquetReader(
    std::unique_ptr<parquet::ParquetFileReader> file,
    const parquet::ArrowReaderProperties& properties);
arrow::Result<std::unique_ptr<arrow::RecordBatchReader>> ReadRowGroup(
    parquet::arrow::FileReader& reader, int row_group, const std::vector<int>& leaves);
std::unique_ptr<parquet::PageReader> OpenPageReader(
    const std::shared_ptr<arrow::io::InputStream>& stream, int64_t values,
    arrow::Compression::type codec, const parquet::ReaderProperties& properties,
    const parquet::ColumnDescriptor& column);
/// The bytes of a chunk's strings once they are decoded, or 0 if that is not known.
int64_t DecodedTextBytes(const parquet::ColumnChunkMetaData& chunk);
/// Whether the writer says that its minimum or maximum is only a bound.
bool HasLooseBounds(const parquet::Statistics& statistics);

/// May give null for a stripe without rows, and batches of more than `batch_rows`.
arrow::Result<std::shared_ptr<arrow::RecordBatchReader>> ReadStripe(
    arrow::adapters::orc::ORCFileReader& reader, int stripe, int64_t batch_rows,
    const std::vector<std::string>& columns);

}  // namespace parshall
