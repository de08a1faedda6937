#include "splits.h"

namespace parshall::python {

void DefineSplits(nb::module_& /*module*/) {}

}  // namespace parshall::python
