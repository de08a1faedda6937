#include "parshall/source/parquet/times.h"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/exception.h>
#include <parquet/schema.h>

#include <cstring>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "parshall/base/calendar.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

int64_t TicksOfInt96(const parquet::Int96& time, int64_t nanos_in_tick) {
  constexpr int64_t kDayOfEpoch = 2'440'588;
  int64_t nanos = 0;
  std::memcpy(&nanos, &time.value, sizeof(nanos));
  // It may wrap, as it did when Spark wrote it.
  const auto days = static_cast<uint64_t>(static_cast<int32_t>(time.value[2]) - kDayOfEpoch);
  const int64_t ticks_in_day = kMicrosPerDay * (1000 / nanos_in_tick);
  return static_cast<int64_t>(days * ticks_in_day + FloorDiv(nanos, nanos_in_tick));
}

bool IsInNanos(const arrow::DataType& type) {
  return type.id() == arrow::Type::TIMESTAMP &&
         static_cast<const arrow::TimestampType&>(type).unit() == arrow::TimeUnit::NANO;
}

/// Reads as many levels as `levels` has room for, and adds the values among them.
void ReadInt96(parquet::ColumnReader& column, std::span<int16_t> levels,
               std::vector<parquet::Int96>* values) {
  std::vector<int16_t> repeats(column.descr()->max_repetition_level() > 0 ? levels.size() : 0);
  size_t count = values->size();
  values->resize(count + levels.size());
  while (!levels.empty()) {
    int64_t more = 0;
    const int64_t read = static_cast<parquet::Int96Reader&>(column).ReadBatch(
        std::ssize(levels), levels.data(), repeats.data(), values->data() + count, &more);
    if (read <= 0) throw parquet::ParquetException("a column has too few values");
    levels = levels.subspan(read);
    count += more;
  }
  values->resize(count);
}

std::shared_ptr<arrow::Buffer> SpreadInt96(const std::vector<parquet::Int96>& values,
                                           const Bits& filled, int64_t offset, bool in_nanos) {
  if (std::ssize(values) != filled.Count())
    throw parquet::ParquetException("a column has too few values");
  std::vector<int64_t> ticks(offset + filled.size());
  auto next = values.begin();
  filled.ForEach([&](int64_t slot) {
    ticks[offset + slot] = in_nanos ? TicksOfInt96(*next++, 1) : TicksOfInt96(*next++, 1000);
  });
  return arrow::Buffer::FromVector(std::move(ticks));
}

}  // namespace

ParquetCalendar::ParquetCalendar(const parquet::FileMetaData& footer) {
  const auto find = [&](const char* key) -> std::optional<std::string> {
    const auto& entries = footer.key_value_metadata();
    const int index = entries ? entries->FindKey(key) : -1;
    return index < 0 ? std::nullopt : std::optional(entries->value(index));
  };
  std::optional<std::string> spark = find("org.apache.spark.version");
  // Spark has given its version since 2.4.6.
  if (!spark && find("org.apache.spark.sql.parquet.row.metadata") &&
      footer.writer_version().application_ == "parquet-mr") {
    spark = "2.";
  }
  const bool before_3 = spark && spark->starts_with("2.");
  int64_ = before_3 || find("org.apache.spark.legacyDateTime");
  int96_ =
      before_3 || (spark && spark->starts_with("3.0.")) || find("org.apache.spark.legacyINT96");
  dates_ = int64_ || find("writer.date.proleptic") == "false";  // Hive writes this key.
  zone_ = find("org.apache.spark.timeZone").value_or(zone_);
}

bool ParquetCalendar::IsJulian(const parquet::ColumnDescriptor& column) const {
  if (column.physical_type() == parquet::Type::INT96) return int96_;
  const parquet::LogicalType& type = *column.logical_type();
  if (type.is_date()) return dates_;
  // Spark never rebases a TIMESTAMP_NTZ.
  return int64_ && type.is_timestamp() &&
         static_cast<const parquet::TimestampLogicalType&>(type).is_adjusted_to_utc();
}

void KeepInt96Nanos(parquet::arrow::SchemaManifest* manifest) {
  const auto& written = manifest->origin_schema;
  if (!written || written->num_fields() != std::ssize(manifest->schema_fields)) return;
  for (int i = 0; i < written->num_fields(); ++i) {
    parquet::arrow::SchemaField& column = manifest->schema_fields[i];
    if (column.is_leaf() && IsInNanos(*written->field(i)->type()) &&
        manifest->descr->Column(column.column_index)->physical_type() == parquet::Type::INT96) {
      column.field = column.field->WithType(arrow::timestamp(arrow::TimeUnit::NANO));
    }
  }
}

ArrayPtr Int96Column::Read(int64_t rows, const ArrowTypePtr& type) {
  std::vector<int16_t> levels(rows);
  std::vector<parquet::Int96> values;
  ReadInt96(*reader_, levels, &values);
  const int16_t full = reader_->descr()->max_definition_level();
  const Bits valid = Bits::From(rows, [&](int64_t row) { return levels[row] == full; });
  return arrow::ArrayData::Make(type, rows,
                                {ToBitmap(valid), SpreadInt96(values, valid, 0, IsInNanos(*type))});
}

ArrayPtr Int96Column::Fill(const ArrayPtr& leaf, const Bits& filled) {
  const auto count = static_cast<size_t>(filled.Count());
  std::vector<parquet::Int96> values;
  std::vector<int16_t> levels;
  while (values.size() < count) {
    levels.resize(count - values.size());
    ReadInt96(*reader_, levels, &values);
  }
  ArrayPtr changed = leaf->Copy();
  changed->buffers[1] = SpreadInt96(values, filled, leaf->offset, /*in_nanos=*/false);
  return changed;
}

}  // namespace parshall
