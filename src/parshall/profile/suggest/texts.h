#pragma once

#include "parshall/profile/suggest/column.h"

namespace parshall {

/// For a column of strings: a format, a set of values, or else lengths and a pattern.
void SuggestForTexts(ColumnChecks& column);

}  // namespace parshall
