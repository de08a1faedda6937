#pragma once

#include "convert.h"

namespace parshall::python {

/// Calls `find`, which gives a list of this module's Tally and PartitionKeyed objects.
internal::FindTallies TalliesFoundBy(nb::object find);

void DefineAccumulators(nb::module_& module);

}  // namespace parshall::python
