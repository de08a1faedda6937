#pragma once

// Which parts of a Parquet column meet a Need, and how they are put together again.

#include <parquet/arrow/schema.h>
#include <parquet/metadata.h>

#include <span>
#include <vector>

#include "parshall/source/parquet/levels.h"
#include "parshall/source/parquet/list_column.h"
#include "parshall/source/projection.h"

namespace parshall {

/// A column, or a field within one, which is read by itself.
struct ColumnPart {
  /// From the column down to the field.
  std::vector<const parquet::arrow::SchemaField*> path;
  Use use = Use::kArray;
  std::vector<int> leaves;

  const parquet::arrow::SchemaField& field() const { return *path.back(); }
  bool is_in_list() const;
  DefinedLevels Defined() const;
  std::vector<FieldLevels> Levels() const;
};

/// In the order of the column's fields. There is at least one. Without a need, it is all of it.
std::vector<ColumnPart> PartsOf(const parquet::arrow::SchemaField& column, const Need* need,
                                const parquet::RowGroupMetaData& group);

/// A batch of one part.
struct PartRows {
  const ColumnPart* part = nullptr;
  ArrayPtr array;
  /// Outermost first.
  std::vector<Shell> around;
};

/// Takes apart what Arrow's reader gives for a part's leaves.
PartRows RowsOfPart(const ColumnPart& part, ArrayPtr column);

/// The column from all of its parts. A field that has none is of the null type.
ArrayPtr Assemble(std::span<const PartRows> parts, size_t depth = 0);

}  // namespace parshall
