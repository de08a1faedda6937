#pragma once

#include "convert.h"

namespace parshall::python {

void DefineStates(nb::module_& module);

}  // namespace parshall::python
