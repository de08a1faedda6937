#pragma once

// Text files are read as text. An output that has types gets those that the input had.

#include <arrow/type_fwd.h>

#include <map>
#include <optional>

#include "parshall/quarantine/part_writer.h"
#include "parshall/source/source.h"

namespace parshall {

/// By column, for those of which a type other than string fits every cell.
using FittingTypes = std::map<int, ArrowTypePtr>;

/// Reads JSON or workbooks through. Nothing for other data, which is not read.
std::optional<FittingTypes> FindFittingTypes(const Source& source, const Poll& poll);

CellForms CellFormsFor(const Source& source, const FittingTypes& types, const OutputFormat& format,
                       bool passed);

}  // namespace parshall
