#pragma once

#include "convert.h"

namespace parshall::python {

void DefineCombiner(nb::module_& module);

}  // namespace parshall::python
