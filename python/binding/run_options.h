#pragma once

#include "convert.h"

namespace parshall::python {

/// Of a `parshall._check.run.Run`, which must outlive them. They also let Ctrl-C through.
RunOptions RunOptionsOf(nb::handle run);

}  // namespace parshall::python
