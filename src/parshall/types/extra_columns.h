#pragma once

// Files offer these columns past the end of their schema.

#include "parshall/types/type.h"

namespace parshall {

/// A JSON row's object as it is written, on one line.
inline int RecordColumn(const Schema& schema) { return static_cast<int>(schema.size()); }

/// A column as the file has it, before nulls, decimal commas and dates are respelled.
inline int WrittenColumn(const Schema& schema, int column) {
  return RecordColumn(schema) + 1 + column;
}

/// The reverse of that. Any other column stands for itself.
inline int SchemaColumn(const Schema& schema, int column) {
  return column > RecordColumn(schema) ? column - WrittenColumn(schema, 0) : column;
}

}  // namespace parshall
