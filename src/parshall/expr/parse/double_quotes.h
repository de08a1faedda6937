#pragma once

#include "parshall/expr/parse/syntax.h"
#include "parshall/types/type.h"

namespace parshall {

/// Throws for a string in double quotes that is also a column's name. Spark takes it for text and
/// most databases for the column, and a check of the wrong one would pass without looking at a row.
void RefuseQuotedColumn(const Syntax& literal, const Schema& schema);

}  // namespace parshall
