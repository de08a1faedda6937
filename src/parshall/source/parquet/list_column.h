#pragma once

// Decodes a leaf within lists, with the lists and structs around it.

#include <memory>
#include <vector>

#include "parshall/source/parquet/values.h"

namespace parshall {

/// What the levels say of one field on the way from a column to a leaf.
struct FieldLevels {
  /// The least definition level at which it is not null.
  int defined = 0;
  /// Of a list or map that the way leads into. It has an element from the next definition level on.
  int repeated = 0;
};

/// A batch of a struct, list or map, without its children.
struct Shell {
  int64_t length = 0;
  /// Null where it has no nulls.
  SharedBuffer validity;
  /// Of 32 bits, unless it is a struct.
  SharedBuffer offsets;
};

/// As ParquetColumn is for a leaf in no list, and it gives null in the same cases.
class ParquetListColumn {
 public:
  /// Without a type, the last field need be no leaf, and only its nulls are read.
  static std::unique_ptr<ParquetListColumn> Open(StoredChunk chunk, const ArrowTypePtr& type,
                                                 std::vector<FieldLevels> path, bool compact);

  virtual ~ParquetListColumn() = default;
  /// The last field in the rows from `first` on, and a Shell for each of the others.
  virtual ArrayPtr Read(int64_t first, int64_t rows, std::vector<Shell>* around) = 0;
};

}  // namespace parshall
