#pragma once

#include "convert.h"

namespace parshall::python {

void DefineRemoteChecks(nb::module_& module);

}  // namespace parshall::python
