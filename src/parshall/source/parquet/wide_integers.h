#pragma once

// Polars stores integers of 128 bits in Parquet, and Arrow then refuses the whole file.

namespace parquet {
class FileMetaData;
}  // namespace parquet

namespace parshall {

/// Rewrites the Arrow schema in a footer that was just read, so that such integers are bytes.
void HideWideIntegers(const parquet::FileMetaData& footer);
/// Whether any were hidden. Polars stores nothing else as 16 bytes without a logical type.
bool HasWideIntegers(const parquet::FileMetaData& footer);

}  // namespace parshall
