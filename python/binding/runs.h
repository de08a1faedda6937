#pragma once

#include "convert.h"

namespace parshall::python {

/// Of a Python `Run`, which must outlive them. They also let Ctrl-C through.
RunOptions RunOptionsOf(nb::handle run);

void DefineRuns(nb::module_& module);

}  // namespace parshall::python
