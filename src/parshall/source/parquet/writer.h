#pragma once

#include <arrow/io/type_fwd.h>

#include <cstdint>
#include <memory>
#include <string>

#include "parshall/base/arrow_fwd.h"
#include "parshall/source/stored_form.h"

namespace parquet::arrow {
class FileWriter;
}  // namespace parquet::arrow

namespace parshall {

/// Throws if two columns have one name in any case, as Spark could not read them.
void RequireDistinctNames(const arrow::Schema& schema);

Int96Times FindInt96Times(const std::shared_ptr<arrow::io::RandomAccessFile>& file);

/// Writes one Parquet file in bounded memory. Errors start with `place`.
class ParquetWriter {
 public:
  struct Options {
    /// Arrow's pool encodes the columns side by side.
    bool threads = false;
    /// Stores every timestamp as INT96.
    bool int96 = false;
  };

  ParquetWriter(const arrow::Schema& schema, std::shared_ptr<arrow::io::OutputStream> output,
                std::string place, const Options& options);
  ~ParquetWriter();
  ParquetWriter(const ParquetWriter&) = delete;
  ParquetWriter& operator=(const ParquetWriter&) = delete;

  void Write(const arrow::RecordBatch& batch);
  /// Closes the output too.
  void Close();

 private:
  std::string place_;
  std::shared_ptr<arrow::io::OutputStream> output_;
  std::shared_ptr<arrow::Schema> schema_;
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
  int64_t group_bytes_ = 0;
};

}  // namespace parshall
