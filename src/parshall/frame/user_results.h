#pragma once

#include <arrow/type_fwd.h>

#include <optional>
#include <string>

#include "parshall/frame/plan.h"

namespace parshall {

/// A user's array as the type that was declared for it. It converts between widths and layouts
/// where nothing is lost, and otherwise throws an error that names `what`.
ArrayPtr FitArray(const ArrayPtr& array, const ArrowTypePtr& type, const std::string& what);

/// FitArray for a batch, whose columns are matched by name. Empty if it has no rows.
std::optional<FrameBatch> FitBatch(const arrow::RecordBatch& given,
                                   const arrow::FieldVector& fields);

}  // namespace parshall
