#pragma once

#include "convert.h"

namespace parshall::python {

/// Hands the queries of `sql` checks to a Run, which must outlive the result.
std::shared_ptr<const SqlEngine> SqlEngineOf(nb::handle run);

void DefineQueries(nb::module_& module);

}  // namespace parshall::python
