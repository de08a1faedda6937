#pragma once

#include "convert.h"

namespace parshall::python {

/// What accumulators need where Spark runs the tasks, and each attempt sends a report.
void DefineReports(nb::module_& module);

}  // namespace parshall::python
