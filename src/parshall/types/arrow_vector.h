#pragma once

// From Arrow's many array layouts to a Vector's few.

#include <arrow/type_fwd.h>

#include <string>

#include "parshall/types/type.h"
#include "parshall/types/vector.h"

namespace arrow::compute {
class FunctionOptions;
}  // namespace arrow::compute

namespace parshall {

Type TypeFromArrow(const arrow::DataType& type);
Schema SchemaFromArrow(const arrow::FieldVector& fields);

/// An array with only its validity read, which is all that null tests and nested types need.
Vector Wrap(ArrayPtr array);

/// The values of a wrapped array. A dictionary stays encoded, and is shared with `previous`, the
/// same column's last batch, if it has not changed.
Vector Decode(const Vector& wrapped, const Type& type, const Vector* previous = nullptr);

/// An array's values, never as a dictionary.
VectorPtr DecodeFlat(const ArrayPtr& array, const Type& type);

/// Runs one of Arrow's compute functions.
ArrayPtr CallArrow(const std::string& function, const Arrays& arguments,
                   const arrow::compute::FunctionOptions* options = nullptr);
ArrayPtr CallArrow(const std::string& function, const Vector& strings,
                   const arrow::compute::FunctionOptions* options);

}  // namespace parshall
