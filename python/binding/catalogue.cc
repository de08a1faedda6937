#include "catalogue.h"

namespace parshall::python {

void DefineCatalogue(nb::module_& /*module*/) {}

}  // namespace parshall::python
