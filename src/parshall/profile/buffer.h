#pragma once

// The buffer from which one column's profile is made, with those of the fields inside it.

#include <cstdint>
#include <string>
#include <vector>

#include "parshall/aggregate/aggregator.h"
#include "parshall/expr/cells/text_shapes.h"
#include "parshall/profile/held.h"
#include "parshall/profile/numbers.h"
#include "parshall/profile/text.h"

namespace parshall {

/// A typed column uses the buffer of its layout. A column of text cells has no type until its last
/// row is read, so each cell goes into all that can hold it.
struct ValueBuffers {
  TextBuffer text;
  /// For text cells, the dates and timestamps, in microseconds.
  NumberBuffer<int64_t> integers;
  /// For text cells, the whole numbers, until there is a fraction.
  NumberBuffer<Int128> decimals;
  NumberBuffer<double> reals;
  /// Values that are not yet in the buffers above, nor in the CellBuffer.
  HeldValues held;
};

struct CellBuffer {
  CellCounts shapes;
  /// For each shape, the least cell that has it.
  std::vector<std::string> examples;
  int64_t trues = 0;
  int64_t objects = 0;
  int64_t arrays = 0;
};

struct FieldBuffer {
  /// JSON objects that are used as maps would have no end of members.
  static constexpr size_t kMostMembers = 2000;

  /// Only a JSON object's member has a name.
  std::string name;
  int64_t present = 0;
  ValueBuffers values;
  CellBuffer cells;
  /// The sizes of arrays and maps.
  LengthBuffer sizes;
  /// A struct's fields by position, or the members of JSON objects in the order of their names.
  std::vector<FieldBuffer> members;
  /// Whether members were left out: those whose names sort last.
  bool has_more_members = false;
  /// None, or one for the entries of all arrays or maps.
  std::vector<FieldBuffer> elements;

  void Merge(const FieldBuffer& other, bool guessed);
  /// The field's own values and cells, with none held.
  FieldBuffer Settled() const;
};

/// `values` is a column of this type, or its text if the type is guessed.
Measure MeasureColumn(const Expr* values, const Type& type);
const FieldBuffer& FieldBufferOf(const Buffers& buffers);

/// The elements' type in an array that is not guessed. A map's is a struct of key and value.
Type ElementType(const Type& type);

}  // namespace parshall
