#pragma once

// The meaning of number and interval spellings. Each throws an Error with no place.

#include <string_view>

#include "parshall/types/type.h"
#include "parshall/types/vector.h"

namespace parshall {

struct Constant {
  Scalar value;
  Type type;
};

/// 1 is an int, 1.5 a decimal and 1e5 a double; the suffixes Y, S, L, F, D and BD choose a type.
Constant NumberLiteral(std::string_view text);

bool IsIntervalUnit(std::string_view word);
/// Amounts and units: "1 day 2 hours".
Constant IntervalLiteral(std::string_view text);
/// INTERVAL '1 02:03' DAY TO MINUTE.
Constant IntervalLiteral(std::string_view text, std::string_view from, std::string_view to);

}  // namespace parshall
