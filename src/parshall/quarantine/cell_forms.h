#pragma once

// Text files are read as text. An output that has types gets those that the input had.

#include "parshall/quarantine/part_writer.h"
#include "parshall/source/source.h"

namespace parshall {

CellForms CellFormsFor(const Source& source, const FittingTypes& types, const OutputFormat& format,
                       bool passed);

}  // namespace parshall
