#pragma once

// The buffer from which one column's profile is made, with those of the fields inside it.

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "parshall/aggregate/aggregator.h"
#include "parshall/expr/cells/text_shapes.h"
#include "parshall/profile/held.h"
#include "parshall/profile/numbers.h"
#include "parshall/profile/text.h"

namespace parshall {

/// A typed column uses the one of its layout. A column of text cells has no type until its last
/// row is read, so each cell goes into all that can hold it.
struct ValueTallies {
  TextTally text;
  /// Of cells: the dates and timestamps, in microseconds.
  NumberTally<int64_t> integers;
  /// Of cells: the whole numbers, until there is a fraction.
  NumberTally<Int128> decimals;
  NumberTally<double> reals;
  /// Not yet in the tallies above, nor in those of cells.
  HeldValues held;
};

struct CellTally {
  CellCounts shapes;
  /// For each shape, the least cell that has it.
  std::vector<std::string> examples;
  int64_t trues = 0;
  int64_t objects = 0;
  int64_t arrays = 0;
};

struct FieldTally {
  /// JSON objects that are used as maps would have no end of members.
  static constexpr size_t kMostMembers = 2000;

  /// Of a JSON object's member.
  std::string name;
  int64_t present = 0;
  ValueTallies values;
  CellTally cells;
  /// Of arrays and maps.
  LengthTally sizes;
  /// A struct's by position, or those of JSON objects in the order of their names.
  std::vector<FieldTally> members;
  /// Members were left out: those whose names sort last.
  bool has_more_members = false;
  /// None, or one for the entries of all arrays or maps.
  std::vector<FieldTally> elements;

  void Merge(const FieldTally& other, bool guessed);
  /// Its own values and cells, with none held.
  FieldTally Settled() const;
};

/// `values` is a column of this type, or its text if the type is guessed.
Measure MeasureColumn(const Expr* values, const Type& type);
const FieldTally& TallyOf(const Buffers& buffer);

/// Of an array that is not guessed. A map's is a struct of key and value.
Type ElementType(const Type& type);

}  // namespace parshall
