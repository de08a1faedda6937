#include "profiles.h"

namespace parshall::python {

void DefineProfiles(nb::module_& /*module*/) {}

}  // namespace parshall::python
