#pragma once

#include <arrow/type_fwd.h>

#include <memory>

namespace parquet {
class FileMetaData;
namespace schema {
class GroupNode;
}  // namespace schema
namespace arrow {
struct SchemaField;
}  // namespace arrow
}  // namespace parquet

namespace parshall {

inline constexpr const char* kIntervalExtension = "parquet.interval";
/// DuckDB's TIMETZ.
inline constexpr const char* kUtcTimeExtension = "duckdb.time_utc";

/// Arrow reads Parquet's UUIDs and intervals as plain bytes, and times in UTC as local ones. This
/// gives them extension types, and an UnreadableType to a column with integers of 128 bits.
std::shared_ptr<arrow::Field> WithLogicalTypes(const parquet::arrow::SchemaField& field,
                                               const parquet::FileMetaData& footer);

/// The other way: Arrow's Parquet schema for these fields, with the logical types that it leaves
/// out. Null if it leaves out none. Throws for a column that has lost part of its values.
std::shared_ptr<parquet::schema::GroupNode> RestoreLogicalTypes(
    const parquet::schema::GroupNode& root, const arrow::FieldVector& fields);

}  // namespace parshall
