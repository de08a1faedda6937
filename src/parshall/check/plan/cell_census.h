#pragma once

#include "parshall/aggregate/aggregator.h"
#include "parshall/expr/cells/text_shapes.h"

namespace parshall {

/// Counts the shapes of all the cells of a text column, from which its type is settled.
Measure MeasureCells(const Expr* text);
const CellCounts& CellsOf(const Buffers& buffer);

}  // namespace parshall
