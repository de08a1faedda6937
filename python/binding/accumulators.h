#pragma once

#include "module.h"

namespace parshall::python {

/// Calls `find`, which gives a list of this module's Tally and PartitionKeyed objects.
internal::FindTallies TalliesFoundBy(nb::object find);

}  // namespace parshall::python
