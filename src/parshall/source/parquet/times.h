#pragma once

// Dates and timestamps that Arrow's reader would not give as their writers meant them.

#include <parquet/arrow/schema.h>
#include <parquet/column_reader.h>
#include <parquet/metadata.h>

#include <memory>
#include <string>
#include <utility>

#include "parshall/base/arrow_fwd.h"
#include "parshall/base/bits.h"

namespace parshall {

/// Which of a file's columns are in the Julian calendar, by what its writer says in the footer.
class ParquetCalendar {
 public:
  ParquetCalendar() = default;
  explicit ParquetCalendar(const parquet::FileMetaData& footer);

  bool IsJulian(const parquet::ColumnDescriptor& column) const;
  /// The zone that the writer rebased in.
  const std::string& zone() const { return zone_; }

 private:
  bool dates_ = false;
  bool int64_ = false;
  bool int96_ = false;
  std::string zone_ = "UTC";
};

/// INT96 is read as microseconds. This makes it nanoseconds where Arrow wrote it from those.
void KeepInt96Nanos(parquet::arrow::SchemaManifest* manifest);

/// A chunk of INT96 timestamps. Arrow takes the nanoseconds of a day to be
/// unsigned, though its own writer has made them negative before 1970.
class Int96Column {
 public:
  explicit Int96Column(std::shared_ptr<parquet::ColumnReader> reader)
      : reader_(std::move(reader)) {}

  /// The next rows of a column that is not nested.
  ArrayPtr Read(int64_t rows, const ArrowTypePtr& type);
  /// The leaf of a nested column, with the next values in its `filled` slots.
  ArrayPtr Fill(const ArrayPtr& leaf, const Bits& filled);

 private:
  std::shared_ptr<parquet::ColumnReader> reader_;
};

}  // namespace parshall
