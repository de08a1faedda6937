#pragma once

#include "convert.h"

namespace parshall::python {

void DefineFrames(nb::module_& module);

}  // namespace parshall::python
