#pragma once

// Python's UDFs and aggregators as the library's. Each `adapter` is an object of the package that
// takes and gives pyarrow's classes.

#include "module.h"

namespace parshall::python {

PartitionFunction WrapPartitionFunction(const nb::object& adapter);
GroupFunction WrapGroupFunction(const nb::object& adapter);

}  // namespace parshall::python
