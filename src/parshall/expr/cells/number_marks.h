#pragma once

// Numbers with a decimal comma, or with marks between thousands.

#include <cstdint>
#include <string>
#include <string_view>

#include "parshall/types/text_traits.h"
#include "parshall/types/vector.h"

namespace parshall {

/// Writes a number that has this decimal mark with a point and without marks between thousands.
/// False if it is no such number.
bool ToPlainNumber(std::string_view cell, char decimal, std::string* plain);

enum class Marked : uint8_t {
  /// A plain number, or none.
  kNo,
  kOneWay,
  /// The number has two readings, as 1.234 and 1,234 do.
  kBothWays,
};

/// False only if ReadMarks would leave every cell in this text as it is.
bool MayHaveMarks(Text text, OpenMarks marks);
/// Whether it has nothing but digits and commas, as 101,102 has.
bool MayBeList(Text cell);
/// The message for a use of a whole column in which some cell reads both ways.
std::string AmbiguityOfMarks(const std::string& column);

/// What a cell shows of its marks by itself. If they read one way, it writes the plain number.
Marked ReadMarks(Text cell, OpenMarks marks, std::string* plain);
/// Reads the marks of a column. A cell that reads both ways is a fault, and no parse error.
Vector ReadMarks(const Vector& cells, OpenMarks marks);

}  // namespace parshall
